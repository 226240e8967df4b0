"""The public files: where they come from, their hashes, and how they are fetched."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.files import data_folder
from benchmark.messages import UserError, note

ASSISTMENTS_TERMS = (
    "ASSISTments data is for research only: cite Feng, Heffernan and Koedinger (2009), "
    "do not pass it on, and do not try to identify anyone."
)
DATASHOP_TERMS = "is from DataShop, whose terms of use apply: cite the data set and DataShop."
TIMEOUT_SECONDS = 60
"""For connecting, and for each wait on the next bytes."""
RETRIES = 3


@dataclass(frozen=True)
class Source:
    url: str
    """The folder that holds the files."""
    files: dict[str, str]
    """Each file's SHA-256."""
    terms: str = ASSISTMENTS_TERMS
    stand_in: dict[str, str] = field(default_factory=dict)
    """Files that serve in place of `files` where they are present. They are never downloaded."""


_GITHUB = "https://raw.githubusercontent.com/"
_GERVET = (
    _GITHUB + "theophilegervet/learner-performance-prediction/"
    "a7ae193aa6957003a764aed7c95b07666fd4f1da/data/"
)
SOURCES = {
    "assist0910": Source(
        _GITHUB
        + "CSLiJT/Generative-CD/bd1a087868ebeb836b7d50a86800a9a798be6563/data/a0910/edudata/",
        {
            "item.csv": "31bd61b22b66a8284760bdf58778bb05e0ddc2f70165d4116f556b61d93626be",
            "train.csv": "500c02d98bf545a7b25281af927672255387f0ae73da731bfdfc1b1d3e5adca1",
            "valid.csv": "2eac01d51b6a047d118b6c0c87d6136f4b189ada419aae1a3d5f422b46b652a0",
            "test.csv": "6ed76a81e193786debc40a9cf74faaa7cb99c8ad897cc9940f881a672d982642",
        },
    ),
    "assist2017": Source(
        _GITHUB + "arghosh/AKT/01b7e8d7d7c862cabc9467108e3e7f2555653a88/data/assist2017_pid/",
        {
            "skill.json": "100e4c47b82a33582343998c5e245156ea2ab04ed4209aa34a6b2cb459be1ff1",
            "assist2017_pid_test1.csv": (
                "32d1580467edb4b87ec9773fada2e3439c820c0640d5e618a80f49b2a9bcd582"
            ),
            "assist2017_pid_test2.csv": (
                "c40e2eb18e3079cedc92af1a0a9eeceebd3a5d43fc9da4df8f16009e96197857"
            ),
            "assist2017_pid_test3.csv": (
                "504ce41c75545f2f43ea1a6c228ef032596a0d8bd3819fa013aab4c558d2c2a4"
            ),
            "assist2017_pid_test4.csv": (
                "fe758a0e545eb51594e5ee8cee01ae1898d7f3a8ef5f87c86df4bacfa6ea8800"
            ),
            "assist2017_pid_test5.csv": (
                "7659d973bf2517105070b573444d39e7899323fee28cf93bf3c921363eaedc5c"
            ),
        },
    ),
    "assist2009": Source(
        "https://base.ustc.edu.cn/data/ASSISTment/",
        {
            "2009_skill_builder_data_corrected.zip": (
                "10c4fa76ae9410d8577cf9604cf21f8eed029552717a4b281d64945cf44ebe46"
            )
        },
        stand_in={
            "skill_builder_data_corrected.named-skills.csv.gz": (
                "422897f1a3834ecb002d83ab4891342708baafc096e09d90b96544f9982cfcee"
            )
        },
    ),
    "cloze": Source(
        _GITHUB + "cran/LKT/9b5f1fe579ff98da71b6857f2c6439235f671cc9/data/",
        {"largerawsample.rda": "8871aaa7515aeb914566b200945249edcd3db67f89056e740159de3b7d4c559d"},
        terms="The cloze data is DataShop set 5513, from the R package LKT (GPL-3).",
    ),
    "assist2009-pykt": Source(
        _GITHUB + "Mirko6/dissertation-knowledge-tracing-public/"
        "b9193c42bc420e8142486816dfabf2ffe67f7c2f/data/assistment/pyKT/",
        {
            "train_valid.csv": "fc5a0f1f965d48d747d4e5540bcbce066d7fb3e5f49a93b1085319c973ee49f5",
            "test.csv": "5eb8bb855cfdfd2e929b361e5f0e250b0381130700b98d8351049b80dc5e1fc7",
        },
    ),
    "assist2015-pykt": Source(
        _GITHUB
        + "pykt-team/pykt-toolkit/f766468f1d3083f737e5fde22a17a08de0d52552/data/assist2015/",
        {
            "train_valid.csv": "83ff2090d1ddaa6295854984733b699b52fa3b656d7c814d6c9da56822964ac7",
            "test.csv": "518d8f6c81d487d5c342eedd9a46b4160c974945247baf16e01b432a3101d154",
        },
    ),
    "statics": Source(
        _GERVET + "statics/",
        {
            "preprocessed_data_train.csv": (
                "ecdad6082f1cd6d7dee4ed477138967cc046f9d20c2a9f278949df87ea183df5"
            ),
            "preprocessed_data_test.csv": (
                "9707714f5a522399264b837e050f5e0f5b3fd15b1320bc2f8dde3ea47385e3b3"
            ),
        },
        terms=f"OLI Engineering Statics, Fall 2011, {DATASHOP_TERMS}",
    ),
    "algebra2005-part": Source(
        _GERVET + "algebra05/",
        {
            "preprocessed_data_test.csv": (
                "9bc39d8dbb5c22b7264250710366408afb133a9e03c3263a3442aa6d114a57ef"
            ),
            "q_mat.npz": "c6cd832b9b5e9db76e993816b5db4f8aad51d219de61615bb87e93ed2bc25e52",
        },
        terms=f"KDD Cup 2010's Algebra 2005-2006 {DATASHOP_TERMS}",
    ),
    "junyi": Source(
        _GITHUB + "CSLiJT/HCD-code/36ce9b2e0aa62baf1ed7038fee2b3eec89659415/data/",
        {
            "train_0.8_0.2.csv": "74af807fcf1f1df0acff8bc57e1766debd79bad46af41e68b8afc51853b2d279",
            "test_0.8_0.2.csv": "00415bb08533af81710f71af0e905e375a82b3b6bcfbf03ae21ee00ad631d4f8",
        },
        terms=f"Junyi Academy's log {DATASHOP_TERMS}",
    ),
}


def fetch(name: str) -> list[Path]:
    """The data set's files, downloaded if need be, each one checked against its hash."""
    source, folder = SOURCES[name], data_folder() / name
    has_stand_in = source.stand_in and all((folder / file).exists() for file in source.stand_in)
    hashes = source.stand_in if has_stand_in else source.files
    if missing := [file for file in hashes if not (folder / file).exists()]:
        _download(name, folder, missing)
    for file, expected in hashes.items():
        if hashlib.sha256((folder / file).read_bytes()).hexdigest() != expected:
            raise UserError(
                f"{folder / file} is not the published file: its SHA-256 should be {expected}. "
                "Delete it to download it afresh."
            )
    return [folder / file for file in hashes]


def _download(name: str, folder: Path, missing: list[str]) -> None:
    import pooch

    source = SOURCES[name]
    pooch.get_logger().setLevel("INFO")  # names each file, and each new attempt
    note(f"Downloading {name} to {folder}. {source.terms}")
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**14, timeout=TIMEOUT_SECONDS)
    store = pooch.create(folder, source.url, registry=source.files, retry_if_failed=RETRIES)
    for done, file in enumerate(missing):
        try:
            store.fetch(file, downloader=downloader)
        except (OSError, ValueError) as error:
            cause = str(error) if isinstance(error, OSError) else "its SHA-256 was wrong"
            urls = " ".join(source.url + absent for absent in missing[done:])
            raise UserError(
                f"{name} is missing, and downloading {file} failed ({cause}). Put these files in "
                f"{folder}, or set EDUGRAPH_DATA: {urls}. "
                "Without data, --recorded shows the recorded results and `nox -s demo` runs on "
                "simulated students."
            ) from error
