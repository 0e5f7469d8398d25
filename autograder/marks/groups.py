"""What a roster's group column says. A placeholder must never make partners of strangers."""

import re
import unicodedata

TITLES = ("group", "group name", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
_NONE = re.compile(
    r"n/?a|n\.a|none|null|nil|nan|false|empty|blank|missing|unknown|pending|todo|t\.?b\.?[acd]"
    r"|to be \w+|un(assigned|grouped|paired|decided)|solo|single|alone|self|individual(ly)?"
    r"|no|no (group|team|partner)( yet)?|not (yet|assigned|applicable|in a (group|team))"
    r"|default group|standardgruppe|keine?|aucune?|ningun[oa]|nessuno|nenhum|geen|нет|无|なし"
)
_SPREADSHEET_ERROR = re.compile(r"#[^a-z\d]+|#.+[!?]|Err:\d+")  # such as #N/A and #DIV/0!
_PERHAPS_NONE = re.compile(r"0+([.,]0+)?|-\d+|(no|not|keine?|ohne|sans|sin|sem|senza|geen) \D+")


def normal(name: str) -> str:
    """Equal for one group's name in any case and spacing. 1.1 is not 11, and A+ is not A-."""
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    if number := re.fullmatch(r"0*(\d+)([.,]00?)?", name):  # as a spreadsheet may write it
        return number[1]
    return re.sub(r"(?<!\d) | (?!\d)", "", name)


def is_none(name: str) -> bool:
    words = " ".join(name.casefold().split()).strip(" .?!*-()[]<>")
    has_no_word = not any(character.isalnum() for character in name)
    return has_no_word or bool(_NONE.fullmatch(words) or _SPREADSHEET_ERROR.fullmatch(name))


def doubtful(names: list[str]) -> list[str]:
    """Those that several students share, and that may be a word for "no group"."""
    groups = [normal(name) for name in names if not is_none(name)]
    unnumbered = {group for group in groups if not re.search(r"\d", group)}
    odd_one_out = unnumbered if len(unnumbered) == 1 and len(set(groups)) > 2 else set()
    suspects = [n for n in names if normal(n) in odd_one_out or _PERHAPS_NONE.fullmatch(n.lower())]
    return [name for name in suspects if groups.count(normal(name)) > 1]
