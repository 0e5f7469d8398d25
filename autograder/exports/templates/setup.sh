#!/usr/bin/env bash
# Gradescope runs this as root, when it builds the image. Its harness needs the system's python3
# as it is, so all that the grader needs goes under runtime/.
set -euo pipefail
umask 022
root=$(realpath "${AUTOGRADER_ROOT:-/autograder}")
runtime=$root/runtime
mkdir -p "$runtime"
chmod 711 "$root"

apt_install() {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

# Prints a Python that is new enough, and that a user without rights can run.
find_python() {
    local python
    for python in "$runtime"/python/*/bin/python3 $(type -ap python3 python3.{11..14}); do
        # setpriv starts even a program that the user cannot reach, and env does not.
        setpriv --reuid=65534 --regid=65534 --clear-groups env "$python" -I -c \
            'import ensurepip, sys; assert sys.version_info >= (3, 11); print(sys.executable)' \
            2>/dev/null && return
    done
    return 1
}

download_python() {
    python3 -m pip --version >/dev/null || apt_install python3-pip
    python3 -m pip install --quiet --upgrade --target "$runtime/uv" uv &&
        "$runtime/uv/bin/uv" python install --no-bin --install-dir "$runtime/python" 3.12
}

/sbin/ldconfig -p | grep libseccomp.so.2 >/dev/null || apt_install libseccomp2
find_python >/dev/null || download_python || apt_install python3.11-venv
python=$(find_python) || {
    echo "No Python 3.11 or later could be installed. Choose a newer base image." >&2
    exit 1
}

"$python" -m venv --clear "$runtime/venv"
install=("$runtime/venv/bin/python" -m pip install --quiet -r "$root/source/requirements.txt")
# The versions that the instructor has, where this Python can take them.
"${install[@]}" -c "$root/source/versions.txt" || "${install[@]}"

# Students' code cannot open source/, so the course gets links to open copies of its shared data.
if [ -d "$root/source/shared" ]; then
    cp -R --no-preserve=mode "$root/source/shared" "$runtime"
    find "$runtime/shared" -mindepth 1 -maxdepth 1 -exec ln -sf {} "$root/source/course" \;
fi

bash "$root/source/run_autograder" --prove
