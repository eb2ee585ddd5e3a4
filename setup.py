import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.search(r'"(.+)"', (HERE / "sentex_tf" / "version.py").read_text()).group(1)

MODEL = [
    # The stock TF Serving 2.20 is built on this minor version.
    "tensorflow>=2.20,<2.21",
    "tensorflow-text>=2.20,<2.21",
    # keras-nlp installs KerasHub 0.32, which fails with Keras 3.16 and with tokenizers 1.0.
    "keras-nlp>=0.32,<0.33",
    "keras-hub>=0.32,<0.33",
    "keras>=3.15,<3.16",
    "tokenizers>=0.20,<1",
    "huggingface-hub>=0.30",
    "msgpack>=1",
    "numpy>=1.26",
    "safetensors>=0.4",
    "filelock>=3.12",
    "onnx>=1.17",
    "onnxruntime>=1.32",
]
READERS = [
    "bibtexparser>=2",
    "lxml>=5",
    "markdown-it-py>=3",
    "openpyxl>=3.1",
    "pylatexenc>=2.10,<3",
    "pypdfium2>=5,<6",
    "pyyaml>=6",
    "rispy>=0.9",
    "webencodings>=0.5",
]
COMMAND = ["jinja2>=3.1", "platformdirs>=4", "rich>=13", "tqdm>=4.66"]

EXTRAS = {
    "train": [
        "matplotlib>=3.8",
        "requests>=2.31",
        "scikit-learn>=1.5",
        # TensorBoard 2.20 imports pkg_resources.
        "setuptools<81",
        "snowballstemmer>=2.2",
        "spacy>=3.8,<3.9",
        "tensorboard>=2.20,<2.21",
    ],
    "llm": ["openai>=1.50"],
    # Without the last two, pip backtracks for minutes before it settles on them.
    "distribute": [
        "tf-models-official>=2.20,<2.21",
        "tensorflow-model-optimization>=0.8.1",
        "absl-py<2",
    ],
    "serve": ["tensorflow-serving-api>=2.20,<2.21", "werkzeug>=3"],
    "beam": ["apache-beam>=2.70"],
}
TOOLS = ["build", "hypothesis", "mypy", "playwright", "pytest", "pytest-xdist", "reportlab", "ruff"]
EXTRAS["dev"] = [requirement for extra in EXTRAS.values() for requirement in extra] + TOOLS

setup(
    name="sentex-tf",
    version=VERSION,
    description="Find the problem and method sentences of scientific papers",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=["sentex_tf*", "training*", "serving*"]),
    package_data={
        "sentex_tf": ["py.typed", "pretrained/*/*"],
        "sentex_tf.writers": ["report/*"],
        "training.datasets": ["*.tsv", "*.txt"],
        "serving": ["config/*"],
    },
    install_requires=MODEL + READERS + COMMAND,
    extras_require=EXTRAS,
    entry_points={"console_scripts": ["sentex = sentex_tf.cli:main"]},
)
