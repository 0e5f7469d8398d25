"""Turn a course's source and solutions into what students receive."""
