"""All that is known of old formats. Each module brings one of them up to date."""
