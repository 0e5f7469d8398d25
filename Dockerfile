# Confined grading in a container. See docs/systems.md.
#   docker build -t boostlab --build-context course=/path/to/my-course .
#   docker run --rm --network none -v "${PWD}:/private/course" boostlab grade class.zip --out results
# Without --build-context, the course is the built-in one.
FROM scratch AS course
COPY source /source

FROM python:3.12-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

# Docker's kernel may lack Landlock. Students' code then runs as another user, to whom /private
# is closed, whatever modes the host shows for the folder that is mounted in it.
RUN mkdir -m 700 /private
COPY . /private/kit
RUN --mount=from=course,source=/source,target=/private/source \
    pip install --no-cache-dir /private/kit \
    && find /private/source -maxdepth 2 -name requirements.txt -print0 \
        | xargs -0rn1 pip install --no-cache-dir -r \
    && rm -rf /private/kit \
    && chmod go= /usr/local/lib/python3.12/site-packages/autograder \
    && chmod o-w /tmp /var/tmp \
    && python -c "import matplotlib.pyplot"

WORKDIR /private/course
ENTRYPOINT ["boostlab"]
CMD ["--help"]
