# Confined grading on macOS and Windows. See docs/security.md.
#   docker build -t boostlab .
#   docker run --rm --network none -v "${PWD}:/private/course" boostlab grade class.zip --out results
FROM python:3.12-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

# Docker's kernel may lack Landlock. Students' code then runs as another user, to whom /private
# is closed, whatever modes the host shows for the folder that is mounted in it.
RUN mkdir -m 700 /private
COPY . /private/kit
RUN pip install --no-cache-dir /private/kit scipy pandas \
    && rm -rf /private/kit \
    && chmod go= /usr/local/lib/python3.12/site-packages/autograder \
    && chmod o-w /tmp /var/tmp \
    && python -c "import matplotlib.pyplot"

WORKDIR /private/course
ENTRYPOINT ["boostlab"]
CMD ["--help"]
