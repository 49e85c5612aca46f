"""The organisms that laboratories mostly study, by the names that papers and people use for them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Organism:
    name: str
    latin: str
    taxon: str  # Its number in NCBI Taxonomy.
    group: str  # The folder of its genes' file at NCBI, if it has one of its own.
    other_names: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return f"NCBITaxon:{self.taxon}"

    @property
    def names(self) -> tuple[str, ...]:
        genus, epithet = self.latin.split()
        return self.name, self.latin, f"{genus[0]}. {epithet}", *self.other_names


HUMAN = Organism("human", "Homo sapiens", "9606", "Mammalia", ("patient", "man", "men", "woman", "women"))
ORGANISMS = (
    HUMAN,
    Organism("mouse", "Mus musculus", "10090", "Mammalia", ("mice", "murine")),
    Organism("rat", "Rattus norvegicus", "10116", "Mammalia"),
    Organism("cow", "Bos taurus", "9913", "Mammalia", ("cattle",)),
    Organism("pig", "Sus scrofa", "9823", "Mammalia", ("porcine", "swine")),
    Organism("chicken", "Gallus gallus", "9031", "Non-mammalian_vertebrates", ("chick",)),
    Organism("zebrafish", "Danio rerio", "7955", "Non-mammalian_vertebrates"),
    Organism("fly", "Drosophila melanogaster", "7227", "Invertebrates", ("flies", "Drosophila")),
    Organism("worm", "Caenorhabditis elegans", "6239", "Invertebrates"),
    Organism("yeast", "Saccharomyces cerevisiae", "4932", "Fungi"),
    Organism("arabidopsis", "Arabidopsis thaliana", "3702", "Plants"),
    Organism("rabbit", "Oryctolagus cuniculus", "9986", ""),
    Organism("guinea pig", "Cavia porcellus", "10141", "", ("guinea-pig",)),
    Organism("dog", "Canis familiaris", "9615", ""),
    Organism("sheep", "Ovis aries", "9940", "", ("ovine",)),
    Organism("rhesus macaque", "Macaca mulatta", "9544", "", ("rhesus monkey",)),
)
# Others that papers often name. "Horse" and "goat" mostly tell of a reagent, so they do not say whose genes are meant.
OTHER_ORGANISMS = (
    Organism("horse", "Equus caballus", "9796", "", ("equine",)),
    Organism("cat", "Felis catus", "9685", "", ("feline",)),
    Organism("goat", "Capra hircus", "9925", "", ("caprine",)),
    Organism("ferret", "Mustela furo", "9669", ""),
    Organism("turkey", "Meleagris gallopavo", "9103", ""),
    Organism("cynomolgus monkey", "Macaca fascicularis", "9541", ""),
    Organism("African green monkey", "Chlorocebus aethiops", "9534", ""),
    Organism("tubercle bacillus", "Mycobacterium tuberculosis", "1773", ""),
    Organism("hay bacillus", "Bacillus subtilis", "1423", ""),
)
