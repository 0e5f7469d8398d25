"""Hints for the mistakes that can be made in several exercises."""

from autograder.declare import Mistake

ON_THRESHOLD = "It goes wrong only where a point lies on the threshold, or very near it."
STRICT = f"{ON_THRESHOLD} Do you compare with `>`? A point on the threshold gets `pos`."
ONE_SIDED = f"{ON_THRESHOLD} What does multiplying both sides of `>=` by -1 do to that point?"
SIGN_ZERO = f"{ON_THRESHOLD} What does `np.sign` give for that point?"
NEARLY = f"{ON_THRESHOLD} Do you compare with a margin? A point just below is still below."
TOUCHING = "It is right on ordinary data, but not on this. Does a point on the threshold get `pos`?"
NO_POS = "The result does not depend on `pos`. What should a stump with pos = -1 say?"
ONE_DIM = "The stump always looks at the same column. Which one should it look at?"
FLOAT_DIM = "An index is not a whole number. Is it `dim`, which is a float in a row of stumps?"
ONE_SIGN = "Only one sign occurs. A stump may say +1 above its threshold, or below it."
TWO_DIMS = "It is right for two dimensions, as the toy data has. Do you ask `x` how many it has?"
SKIPS_LAST = "The last dimension is never used. Is the upper end of your range included?"
FIRST_DIM = "Only one dimension is used. Every dimension needs its candidates."
DIM_FIRST = "The first column holds dimensions. Is each row (threshold, dim, pos)?"
OVERALL_RANGE = "All dimensions share one range. Along which axis are min and max taken?"
TOY_RANGE = "The range does not follow the data. Is it fixed for the toy data?"
UNWEIGHTED = "Every stump has the same say here. Where does `alpha` come in?"
ACCURACY = "This counts the points that are right. An error counts the others."
COUNT = "This is a number of points. The error is their share of all points."
BACKWARDS = "The roles of `a` and `b` are swapped: +1 stands for `a`, the smaller class."
NUMBERED = (
    "It is right for the classes 0, 1, 2 and so on, but not for other numbers. Do you count them "
    "with `range`, or use a class number as an index?"
)

# The engine finds these without a body.
RELATIONS = [
    Mistake(id, keeps=0.5)
    for id in ("negated", "transposed", "complement", "reversed", "constant-factor", "shifted")
]
