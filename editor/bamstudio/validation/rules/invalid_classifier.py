"""A classifier's test is not valid XPath 1.0, or uses a namespace prefix that the model does not declare. Correct the
test, or declare the prefix in the model's XML.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.connectivity.bindings import classifier_of
from bamstudio.connectivity.classifiers.stylesheets import compiled_test
from bamstudio.errors import InputError
from bamstudio.model import connectivity_kinds as declared
from bamstudio.project.loading import Project

CODE = "CWMMV5063E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(declared.CLASSIFIER):
        classifier = classifier_of(element)
        try:
            if classifier.test:
                compiled_test(classifier.test, classifier.namespaces)
        except InputError as error:
            yield Finding(error.message, element, declared.CLASSIFIER_TEST)
