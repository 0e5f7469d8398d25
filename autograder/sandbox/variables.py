"""The environment variables of a child. Of the grader's own, it gets only a few."""

import os

_FOR_LOADING = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "MPLCONFIGDIR", "LD_LIBRARY_PATH")
_PASSED_ON = (*_FOR_LOADING, "SYSTEMROOT", "OPENBLAS_")
# Time counts for all threads together, so a pool as large as the machine would change marks.
_THREADS = (
    *("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMEXPR_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
    *("TF_NUM_INTEROP_THREADS", "TF_NUM_INTRAOP_THREADS", "OPENCV_FOR_THREADS_NUM"),
)
_ALWAYS = {
    **dict.fromkeys(_THREADS, "1"),
    "JOBLIB_MULTIPROCESSING": "0",  # so that `n_jobs` runs serially
    "MPLBACKEND": "agg",
    "NBGRADER_EXECUTION": "autograde",
    "PATH": os.defpath,
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "USER": "student",  # a child cannot look its name up
}


def for_loading() -> dict[str, str]:
    return {
        name: text for name, text in os.environ.items() if name.startswith(_PASSED_ON)
    } | _ALWAYS


def move_in(home: str) -> None:
    """What the libraries have set while they loaded stays, as they may read it again."""
    for name in _FOR_LOADING:
        os.environ.pop(name, None)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR"], home))
