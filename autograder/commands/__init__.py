"""What the commands that run a class do, apart from reading their options."""
