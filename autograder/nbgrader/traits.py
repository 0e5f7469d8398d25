"""Every setting of nbgrader's autograde step, and what boostlab does about it.

A test compares this with the installed nbgrader, and fails if that has a setting which is not here.
"""

from collections.abc import Callable
from typing import Any

_STEP = ("NbConvertBase", "Preprocessor", "NbGraderPreprocessor")

# For each class, the other sections of a config that reach it. The later one counts.
BASES = {
    "CourseDirectory": ("NbGrader",),  # where older versions had its settings
    "Autograde": ("BaseConverter",),
    "ClearOutput": (*_STEP[:2], "ClearOutputPreprocessor", _STEP[2]),
    "DeduplicateIds": _STEP,
    "OverwriteKernelspec": _STEP,
    "OverwriteCells": _STEP,
    "CheckCellMetadata": _STEP,
    "Execute": ("NotebookClient", *_STEP[:2], "ExecutePreprocessor", _STEP[2]),
    "IgnorePattern": _STEP,
    "ClearMetadataPreprocessor": _STEP[:2],
    "LimitOutput": _STEP,
    "SaveAutoGrades": _STEP,
    "AssignLatePenalties": _STEP,
    "LateSubmissionPlugin": ("BasePlugin",),
}

HONOURED = {
    "CourseDirectory": """
        root db_url course_id directory_structure source_directory release_directory
        submitted_directory autograded_directory feedback_directory solution_directory
        ignore include max_file_size assignment_id student_id student_id_exclude groupshared
    """,
    "Autograde": """
        exclude_overwriting create_student force permissions pre_convert_hook post_convert_hook
    """,
    "Execute": "timeout skip_cells_with_tag",
    "AssignLatePenalties": "plugin_class",
    "LateSubmissionPlugin": "penalty_method",
}

# These shape outputs and metadata, tend a kernel, or say whether damage stops a notebook's grading.
# Here damage is repaired, and output to stderr costs nothing.
CHANGE_NO_MARK = {
    "CourseDirectory": "max_dir_size source_with_tests_directory",
    "ClearOutput": "enabled remove_metadata_fields",
    "DeduplicateIds": "enabled",
    "OverwriteKernelspec": "enabled",
    "OverwriteCells": "add_missing_cells missing_cell_notification",
    "CheckCellMetadata": "enabled",
    "Execute": """
        allow_error_names force_raise_errors error_on_timeout interrupt_on_timeout execute_retries
        iopub_timeout raise_on_iopub_timeout shell_timeout_interval startup_timeout shutdown_kernel
        ipython_hist_file record_timing store_widget_state
    """,
    "IgnorePattern": "enabled pattern",
    "ClearMetadataPreprocessor": """
        clear_cell_metadata clear_notebook_metadata preserve_cell_metadata_mask
        preserve_nb_metadata_mask default_language display_data_priority
    """,
    "LimitOutput": "enabled max_lines max_traceback",
}

SANITIZING = ["OverwriteCells"]  # of nbgrader's own lists, the steps that decide marks
GRADING = ["Execute", "SaveAutoGrades", "AssignLatePenalties"]


def _is_unset(value: Any) -> bool:
    return not value


def _has_only(deciding: list[str]) -> Callable[[list], bool]:
    """For a list of steps, which may gain or lose those of nbgrader's that change no mark."""

    def fits(steps: list) -> bool:
        paths = [step if isinstance(step, str) else _path_of(step) for step in steps]
        names = [path.rpartition(".")[2] for path in paths]
        are_stock = all(path.startswith(("nbgrader.", "nbconvert.")) for path in paths)
        others = [name for name in names if name not in BASES or name in SANITIZING + GRADING]
        return are_stock and others == deciding

    return fits


def _path_of(step: Any) -> str:
    kind = step if isinstance(step, type) else type(step)
    return f"{kind.__module__}.{kind.__name__}"


_HOOKS = """
    on_notebook_start on_notebook_complete on_notebook_error
    on_cell_start on_cell_execute on_cell_complete on_cell_error
"""

# Grading stops at any value of these that the function does not accept.
REFUSED: dict[str, dict[str, Callable[[Any], bool]]] = {
    "CourseDirectory": {"notebook_id": lambda pattern: pattern == "*"},
    "Autograde": {
        "sanitize_preprocessors": _has_only(SANITIZING),
        "autograde_preprocessors": _has_only(GRADING),
        "exporter_class": _is_unset,
    },
    "OverwriteCells": {"enabled": bool},
    "Execute": {
        "enabled": bool,
        "kernel_name": lambda name: not name or "python" in name.lower(),
        "extra_arguments": lambda words: all("HistoryManager" in word for word in words),
        **dict.fromkeys(["timeout_func", "kernel_manager_class", *_HOOKS.split()], _is_unset),
    },
    "ClearMetadataPreprocessor": {"enabled": _is_unset},
    "SaveAutoGrades": {"enabled": bool},
    "AssignLatePenalties": {"enabled": bool},
}
