"""Turn an assignment's source and solutions into what students receive."""
