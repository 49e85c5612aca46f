"""The public corpora and dictionaries: their files, credit and terms."""

from dataclasses import dataclass

from corpora.errors import UserError

_GITHUB = "https://raw.githubusercontent.com"
_NCBI = f"{_GITHUB}/spyysalo/ncbi-disease/5a266c6fc76fb2b5184cfa397ff0a5ecdb133aec/original-data"
_CDR = f"{_GITHUB}/mahdi-khoshmaram/bc5cdr-xml-to-json-converter/9cadbff9c458516e21ea3ed586592af02d5b6aa4/original"
_DIANN = f"{_GITHUB}/gildofabregat/DIANN-IBEREVAL-2018/6861c8592c379c2271b12d6b657b14a8fe1d095e/DIANN_CORPUS"
_DIANN_LABELS = ("Disability", "Negation", "Scope")
_DIANN_CREDIT = "DIANN corpus, IberEval 2018: Fabregat, Martínez-Romo and Araujo 2018"
_DIANN_TERMS = "No licence is stated. Ask its authors before you pass it on."


@dataclass(frozen=True, slots=True)
class PublishedFile:
    url: str
    # None for a file that its publisher reissues.
    sha256: str | None
    split: str | None = None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True, slots=True, kw_only=True)
class PublicSource:
    name: str
    kind: str = "corpus"
    format: str
    language: str = "en"
    labels: tuple[str, ...]
    credit: str
    terms: str
    files: tuple[PublishedFile, ...]


_ENTRIES = (
    PublicSource(
        name="ncbi",
        format="pubtator",
        labels=("Disease",),
        credit="NCBI Disease corpus: Doğan, Leaman and Lu 2014",
        terms="Public domain. Cite the authors.",
        files=(
            PublishedFile(
                f"{_NCBI}/train/NCBItrainset_corpus.txt",
                "f311381b28a6d0f641f57f4a963bb83619c2bdec5cd9caabb1381f894d5db817",
                "train",
            ),
            PublishedFile(
                f"{_NCBI}/devel/NCBIdevelopset_corpus.txt",
                "02db559974624ae9cbe6cd95d64d953e6926bb63afb6b25b63e53bd8b41a4b55",
                "dev",
            ),
            PublishedFile(
                f"{_NCBI}/test/NCBItestset_corpus.txt",
                "61c8050bf6979ef7b943ec1158dfc03b651ea3367d4c37356f9de4841e85c9a3",
                "test",
            ),
        ),
    ),
    PublicSource(
        name="bc5cdr",
        format="pubtator",
        labels=("Disease", "Chemical"),
        credit="BioCreative V CDR corpus: Li et al. 2016",
        terms="Public domain. Cite the authors.",
        files=(
            PublishedFile(
                f"{_CDR}/CDR_TrainingSet.PubTator.txt",
                "7afcec134e3d4871e74b0398d92850d3c9ac94c0bdc780003f2d60184c012bd8",
                "train",
            ),
            PublishedFile(
                f"{_CDR}/CDR_DevelopmentSet.PubTator.txt",
                "9e18d8e700168887a7919e62f67ac2ce2357e3f409a48ee992906abdd80fe3e5",
                "dev",
            ),
            PublishedFile(
                f"{_CDR}/CDR_TestSet.PubTator.txt",
                "a3c48d5f35bdfce20c2371778abedc9fd24d1da092207072e5181ad53c8d0e2f",
                "test",
            ),
        ),
    ),
    PublicSource(
        name="diann-en",
        format="diann",
        labels=_DIANN_LABELS,
        credit=_DIANN_CREDIT,
        terms=_DIANN_TERMS,
        files=(
            PublishedFile(
                f"{_DIANN}/english.zip", "00dd6a94bd58944334e3f95bd10f1b7c8545559988bd337826e1f51149c087ce"
            ),
        ),
    ),
    PublicSource(
        name="diann-es",
        format="diann",
        language="es",
        labels=_DIANN_LABELS,
        credit=_DIANN_CREDIT,
        terms=_DIANN_TERMS,
        files=(
            PublishedFile(
                f"{_DIANN}/spanish.zip", "0cef09a0abf6da4d43a2eb876b74c6bc4ef6b865285a868e2436e6a4d7d7ca55"
            ),
        ),
    ),
    PublicSource(
        name="medic",
        kind="dictionary",
        format="medic",
        labels=("Disease",),
        credit="MEDIC disease vocabulary: Comparative Toxicogenomics Database (CTD), "
        "MDI Biological Laboratory and NC State University",
        terms="CTD asks that you cite it, link to it, tell it of your use and give it access to what you publish: "
        "http://ctdbase.org/about/legal.jsp",
        files=(PublishedFile("https://ctdbase.org/reports/CTD_diseases.tsv.gz", None),),
    ),
)
ENTRIES = {entry.name: entry for entry in _ENTRIES}


def find_entry(name: str) -> PublicSource:
    if name.lower() not in ENTRIES:
        raise UserError(f"There is no public source called {name!r}. Choose from: {', '.join(ENTRIES)}.")
    return ENTRIES[name.lower()]
