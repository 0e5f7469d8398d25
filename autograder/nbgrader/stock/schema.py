"""Read notebooks whose nbgrader metadata has an older schema, without changing their files."""

from nbformat import NotebookNode
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import NbGraderPreprocessor


class UpgradeMetadata(NbGraderPreprocessor):
    """What `nbgrader update` does, as a step."""

    def preprocess(self, notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        return MetadataValidator().upgrade_notebook_metadata(notebook), resources
