c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "boostlab"

# Late work scores 0 with this line. nbgrader's other late-submission plugins work too.
# c.LateSubmissionPlugin.penalty_method = "zero"

# From here on, boostlab does nbgrader's autograde step, with students' code confined.
try:
    from autograder.nbgrader import configure
except ImportError:
    # nbgrader passes over a config that fails, and would then run students' code unconfined.
    c.Autograde.exporter_class = "install_boostlab_to_autograde.Exporter"
else:
    configure(c)
