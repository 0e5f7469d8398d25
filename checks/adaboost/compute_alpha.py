from hypothesis import strategies as st

from autograder.declare import Check, Mistake
from boostlab.rules import Numbers, Signed

from . import _hints as hints
from . import ref


def errors(simplest: float, low: float, high: float) -> st.SearchStrategy:
    spread = st.integers(round(low * 10_000), round(high * 10_000)).map(lambda k: k / 10_000)
    return st.tuples(st.one_of(st.just(simplest), spread))


def formula(error: float) -> Numbers:
    return Numbers(ref.compute_alpha(error), within=1.000001e-3)


EXTREMES = [(0.001,), (0.004,), (0.497,), (0.5,), (0.503,), (0.996,), (0.999,)]
CHECKS = [
    Check(
        "Follows the formula for errors below 1/2", 3.5, errors(0.25, 0.05, 0.48), formula, cases=12
    ),
    Check("Follows it from 0.001 to 0.999", 1, errors(0.75, 0.52, 0.99), formula, also=EXTREMES),
    Check("Is finite and positive at 0", 1, st.just((0.0,)), lambda error: Signed(+1)),
    Check("Is finite and negative at 1", 0.5, st.just((1.0,)), lambda error: Signed(-1)),
]

GUARD = "e = min(max(error, 1e-10), 1 - 1e-10)\n"
FORMULA = "return 0.5 * np.log((1 - e) / e)"
NO_GUARD = "It fails at an error of 0 and of 1. What does the formula do there?"
MISTAKES = [
    Mistake(
        "no-guard",
        NO_GUARD,
        "e = error\n" + FORMULA,
        "import math\nreturn 0.5 * math.log((1 - error) / error)",
        "import math\nreturn 0.5 * (math.log(1 - error) - math.log(error))",
    ),
    Mistake(
        "infinite-at-ends",
        "A perfect stump gets an infinite alpha, which turns the next weights into nan. Where is "
        "your guard?",
        "e = np.float64(error)\n" + FORMULA,
    ),
    Mistake(
        "no-guard-at-one",
        "An error of 0 is handled, but not one of 1. What do you take the logarithm of there?",
        "e = max(error, 1e-10)\n" + FORMULA,
        "import math\nreturn 0.5 * math.log((1 - error) / max(error, 1e-10))",
    ),
    Mistake(
        "no-guard-at-zero",
        "An error of 1 is handled, but not one of 0. What do you divide by there?",
        "e = min(error, 1 - 1e-10)\n" + FORMULA,
        "e = np.clip(error, 0, 1 - 1e-10)\n" + FORMULA,
    ),
    Mistake(
        "guard-too-wide",
        "The alphas are off for errors near 0.001 and 0.999. Is your guard too wide?",
        "e = min(max(error, 0.01), 0.99)\n" + FORMULA,
        *[f"e = np.clip(error, {g}, 1 - {g})\n" + FORMULA for g in (0.005, 0.05)],
        *[f"return 0.5 * np.log((1 - error + {g}) / (error + {g}))" for g in (1e-5, 1e-4, 1e-3)],
        "e = np.clip(error, 0.002, 0.998)\n" + FORMULA,
        keeps=0.85,
    ),
    Mistake(
        "zero-at-ends",
        "A perfect stump gets no say at all here. Should it not get a large one?",
        "if error in (0, 1): return 0\ne = error\n" + FORMULA,
        "if error == 0: return 0\n" + GUARD + FORMULA,
    ),
    Mistake(
        "positive-at-one",
        "A stump that is always wrong should get a negative alpha.",
        "if error in (0, 1): return 10\ne = error\n" + FORMULA,
    ),
    Mistake(
        "half-dropped",
        "Your alphas are twice as large as they should be. Is the 1/2 there?",
        GUARD + "return np.log((1 - e) / e)",
        keeps=0.5,
    ),
    Mistake(
        "ratio-inverted",
        "A good stump gets a negative alpha here. Which way up is the ratio?",
        GUARD + "return 0.5 * np.log(e / (1 - e))",
        keeps=0.5,
    ),
    Mistake(
        "base-2",
        "Your alphas are 1.44 times too large. Is your logarithm to base 2, and not ln?",
        GUARD + "return 0.5 * np.log2((1 - e) / e)",
        keeps=0.5,
    ),
    Mistake(
        "base-10",
        "Your alphas are 2.3 times too small. Is your logarithm to base 10, and not ln?",
        GUARD + "return 0.5 * np.log10((1 - e) / e)",
        keeps=0.5,
    ),
    Mistake(
        "no-logarithm",
        "Your alphas are half of the ratio itself. Where is the logarithm?",
        GUARD + "return 0.5 * (1 - e) / e",
        keeps=0.25,
    ),
    Mistake(
        "half-inside",
        "Your alphas are the logarithm of half the ratio. Is the 1/2 inside the brackets?",
        GUARD + "return np.log(0.5 * (1 - e) / e)",
        keeps=0.5,
    ),
    Mistake(
        "brackets",
        "Your alphas are those of the formula with other brackets. Is the whole ratio inside the "
        "logarithm?",
        GUARD + "return 0.5 * np.log(1 - e) / e",
        GUARD + "return 0.5 * np.log(1 - e / e)",
        GUARD + "return 0.5 * np.log(1 - e) - np.log(e)",
        GUARD + "return 0.5 * np.log(1 - e) / np.log(e)",
        keeps=0.25,
    ),
    Mistake(
        "never-negative",
        "A stump that is worse than a coin gets a positive alpha. Do you take an absolute value?",
        GUARD + "return abs(0.5 * np.log((1 - e) / e))",
    ),
    Mistake(
        "zero-above-half",
        "Errors above 1/2 get an alpha of 0. The formula holds there too, and alpha is negative.",
        "e = min(max(error, 1e-10), 0.5)\n" + FORMULA,
    ),
    Mistake(
        "perfect-stump",
        "The formula is right, but not at an error of 0. Does your guard keep alpha finite and "
        "positive there?",
        fails=CHECKS[2],
    ),
    *hints.RELATIONS,
]
