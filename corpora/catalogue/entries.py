"""The public corpora and dictionaries: their files, credit and terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from corpora.errors import UserError
from corpora.labels import BIORED_TYPES, NCBI_TYPES, TMVAR_TYPES
from corpora.relations import BIORED_RELATION_TYPES, CID

_GITHUB = "https://raw.githubusercontent.com"
_NCBI = f"{_GITHUB}/spyysalo/ncbi-disease/5a266c6fc76fb2b5184cfa397ff0a5ecdb133aec/original-data"
_CDR = f"{_GITHUB}/mahdi-khoshmaram/bc5cdr-xml-to-json-converter/9cadbff9c458516e21ea3ed586592af02d5b6aa4/original"
_CDR_ARCHIVES = (
    f"{_GITHUB}/JHnlp/BioCreative-V-CDR-Corpus/dd0b3165a94338874979a2a8aaedf74b67466b9c/CDR_Data.zip",
    "https://huggingface.co/datasets/bigbio/bc5cdr/resolve/6ba1463320d003e8232dfa0c3ee9aaa2559998ec/CDR_Data.zip",
    "https://ftp.ncbi.nlm.nih.gov/pub/lu/BC5CDR/CDR_Data.zip",
)
_DIANN = f"{_GITHUB}/gildofabregat/DIANN-IBEREVAL-2018/6861c8592c379c2271b12d6b657b14a8fe1d095e/DIANN_CORPUS"
_BIORED = f"{_GITHUB}/bengisucam/bc_bioredProject/7342ba8e8262b32a90a40fbc4d32c1a1b142feda/biored/data/files"
_AIONER = f"{_GITHUB}/ncbi/AIONER/b8fa941dc8f49e1c99756832da0c61e9c58dcef8/data/pubtator"
_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh"
NCBI_GENE = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO"
_REVISED = "as revised for AIONER by Luo et al. 2023"
_AIONER_TERMS = "From AIONER's repository, which is under the MIT licence. Cite the authors of both."
# As in BioRED, a family of genes counts as a gene.
_FAMILIES = {"FamilyName": "Gene"}
_DIANN_LABELS = ("Disability", "Negation", "Scope")
_DIANN_CREDIT = "DIANN corpus, IberEval 2018: Fabregat, Martínez-Romo and Araujo 2018"
_DIANN_TERMS = "No licence is stated. Ask its authors before you pass it on."


@dataclass(frozen=True, slots=True)
class PublishedFile:
    url: str
    # None for a file that its publisher reissues.
    sha256: str | None
    split: str | None = None
    # Zip archives that hold the same file, to try in turn if its own address fails.
    archives: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True, slots=True, kw_only=True)
class PublicSource:
    name: str
    kind: str = "corpus"
    format: str
    language: str = "en"
    # Those that it annotates fully. Spans with any other label are left out.
    labels: tuple[str, ...]
    # The types of relation that it annotates fully, if any.
    relation_types: tuple[str, ...] | None = None
    # Our names for the labels in its files.
    label_names: Mapping[str, str] = field(default_factory=dict, hash=False)
    # Whether its files are known to give a few mentions the wrong offsets. Those are left out without a warning.
    has_mismatches: bool = False
    credit: str
    terms: str
    files: tuple[PublishedFile, ...]


_ENTRIES = (
    PublicSource(
        name="ncbi",
        format="pubtator",
        labels=("Disease",),
        label_names=NCBI_TYPES,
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
        relation_types=(CID,),
        credit="BioCreative V CDR corpus: Li et al. 2016",
        terms="Public domain. Cite the authors.",
        files=(
            PublishedFile(
                f"{_CDR}/CDR_TrainingSet.PubTator.txt",
                "7afcec134e3d4871e74b0398d92850d3c9ac94c0bdc780003f2d60184c012bd8",
                "train",
                _CDR_ARCHIVES,
            ),
            PublishedFile(
                f"{_CDR}/CDR_DevelopmentSet.PubTator.txt",
                "9e18d8e700168887a7919e62f67ac2ce2357e3f409a48ee992906abdd80fe3e5",
                "dev",
                _CDR_ARCHIVES,
            ),
            PublishedFile(
                f"{_CDR}/CDR_TestSet.PubTator.txt",
                "a3c48d5f35bdfce20c2371778abedc9fd24d1da092207072e5181ad53c8d0e2f",
                "test",
                _CDR_ARCHIVES,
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
        name="biored",
        format="pubtator",
        labels=tuple(BIORED_TYPES.values()),
        relation_types=BIORED_RELATION_TYPES,
        label_names=BIORED_TYPES,
        credit="BioRED: Luo, Lai, Wei, Arighi and Lu 2022, National Center for Biotechnology Information",
        terms="Published by NCBI. Cite the authors.",
        files=(
            PublishedFile(
                f"{_BIORED}/Train.PubTator",
                "57f96059c1dc5b8a738ee0b7ec5254cf38a1cbb50cd12682809cad627f8c6b36",
                "train",
            ),
            PublishedFile(
                f"{_BIORED}/Dev.PubTator",
                "b648faefe4d8b76029746afbec437f31398ce35d2e691eb734aaac5db5dc5736",
                "dev",
            ),
            PublishedFile(
                f"{_BIORED}/Test.PubTator",
                "eee53e2da22cd49a92f300d8d76df610cc04b22bf9f8b09e874bfb8b280ab240",
                "test",
            ),
        ),
    ),
    PublicSource(
        name="nlm-gene",
        format="pubtator",
        labels=("Gene",),
        label_names=_FAMILIES,
        has_mismatches=True,
        credit=f"NLM-Gene: Islamaj et al. 2021, {_REVISED}",
        terms=_AIONER_TERMS,
        files=(
            PublishedFile(
                f"{_AIONER}/NLMgene_Train.PubTator",
                "ae941181723d011dd35c085c9c0539b571b5f7b183f0c88edfec9af66862de81",
                "train",
            ),
            PublishedFile(
                f"{_AIONER}/NLMgene_Test.PubTator",
                "3f633d0090bbdc231f4299637632beda0fa93cc1efdeedb2d07c54411334093a",
                "test",
            ),
        ),
    ),
    PublicSource(
        name="gnormplus",
        format="pubtator",
        labels=("Gene",),
        label_names=_FAMILIES,
        has_mismatches=True,
        credit=f"GNormPlus corpus: Wei et al. 2015, {_REVISED}",
        terms=_AIONER_TERMS,
        files=(
            PublishedFile(
                f"{_AIONER}/GNormPlus_Train.PubTator",
                "06cf0e2176249b4c17cfda57178c549bb7e16254c4ebf055bfbf6fbb2a7bbb7f",
                "train",
            ),
        ),
    ),
    PublicSource(
        name="tmvar",
        format="pubtator",
        labels=("Variant",),
        label_names=TMVAR_TYPES,
        has_mismatches=True,
        credit=f"tmVar 3.0 corpus: Wei et al. 2022, {_REVISED}",
        terms=_AIONER_TERMS,
        files=(
            PublishedFile(
                f"{_AIONER}/tmVar3_Train.PubTator",
                "1a5877747fea7025370cbd28dc236ad333abb948b2323abeea5eaf6d5507fc33",
                "train",
            ),
        ),
    ),
    PublicSource(
        name="species-800",
        format="pubtator",
        labels=("Species",),
        credit=f"Species-800: Pafilis et al. 2013, {_REVISED}",
        terms=_AIONER_TERMS,
        files=(
            PublishedFile(
                f"{_AIONER}/SPECIES_Train.PubTator",
                "133d4781632bba5f144688dfa6e1468830bc03d8ab4341673b4d14d64d80df6f",
                "train",
            ),
        ),
    ),
    PublicSource(
        name="bioid",
        format="pubtator",
        labels=("CellLine",),
        has_mismatches=True,
        credit=f"BioID corpus, BioCreative VI: Arighi et al. 2017, {_REVISED}",
        terms=_AIONER_TERMS,
        files=(
            PublishedFile(
                f"{_AIONER}/BioID_Train_revision.PubTator",
                "61da131cf0a09c548189c778cccbd799b524857531f3c651031b54cc5356ef69",
                "train",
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
    PublicSource(
        name="mesh",
        kind="dictionary",
        format="mesh",
        labels=("Disease", "Chemical", "Species"),
        credit="Medical Subject Headings (MeSH), courtesy of the U.S. National Library of Medicine",
        terms="NLM asks that you credit it, state which release you use, and not imply that it endorses your work.",
        files=(PublishedFile(_MESH + "/desc{year}.gz", None), PublishedFile(_MESH + "/supp{year}.gz", None)),
    ),
    PublicSource(
        name="ncbi-gene",
        kind="dictionary",
        format="gene-info",
        labels=("Gene",),
        credit="NCBI Gene: National Center for Biotechnology Information",
        terms="Public domain.",
        # An organism with a smaller file of its own is read from that.
        files=(PublishedFile(f"{NCBI_GENE}/All_Data.gene_info.gz", None),),
    ),
    PublicSource(
        name="hpo",
        kind="dictionary",
        format="obo",
        labels=("Phenotype",),
        credit="Human Phenotype Ontology: the Human Phenotype Ontology Consortium",
        terms="Cite it, state which release you use, and do not alter it: https://hpo.jax.org/app/license",
        files=(PublishedFile("https://purl.obolibrary.org/obo/hp.obo", None),),
    ),
    PublicSource(
        name="cellosaurus",
        kind="dictionary",
        format="cellosaurus",
        labels=("CellLine",),
        credit="Cellosaurus: Bairoch 2018, SIB Swiss Institute of Bioinformatics",
        terms="Under CC BY 4.0. Cite it, and state which release you use.",
        files=(PublishedFile("https://ftp.expasy.org/databases/cellosaurus/cellosaurus.obo", None),),
    ),
)
ENTRIES = {entry.name: entry for entry in _ENTRIES}


def find_entry(name: str, kind: str | None = None) -> PublicSource:
    if name.lower() not in ENTRIES:
        raise UserError(f"There is no public source called {name!r}. Choose from: {', '.join(ENTRIES)}.")
    entry = ENTRIES[name.lower()]
    if kind not in (None, entry.kind):
        raise UserError(f"{entry.name} is a {entry.kind}, not a {kind}.")
    return entry
