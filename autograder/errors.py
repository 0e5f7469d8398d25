"""The one error that the command line shows without a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the way out."""
