"""Small invented vocabularies in their publishers' formats."""

import gzip

MESH_TABLE = """id\tname\tsynonyms\ttree_numbers\tmapped_to\ttaxon
MESH:D000001\tFevers\t\tC01\t\t
MESH:D000002\tSneezing Fever\tFever, Sneezing|SF\tC01.100\t\t
MESH:D000003\tGlumness\t\tF03.200\t\t
MESH:D000004\tZorbase\t\tD08\t\t
MESH:D000005\tZorbs\tZorb\tB01\t\t77
MESH:D000006\tElbow\t\tA01\t\t
MESH:C000001\tZorbase deficiency\t\t\tMESH:D000004|MESH:D000001\t
MESH:C000002\tzorbamide\tZ-1\t\tMESH:D000004\t
"""
ONTOLOGY = """format-version: 1.2
data-version: hp/releases/2020-01-01

[Term]
id: HP:0000001
name: All

[Term]
id: HP:0000005
name: Inherited fit
is_a: HP:0000001 ! All

[Term]
id: HP:0000118
name: Oddity
is_a: HP:0000001

[Term]
id: HP:0000707
name: Nervous oddity
is_a: HP:0000118 {source="x"} ! Oddity

[Term]
id: HP:0001250
name: Fit
alt_id: HP:0000901
synonym: "Funny turn" EXACT []
synonym: "Spell" EXACT []
is_a: HP:0000707

[Term]
id: HP:0000822
name: Flushing
synonym: "Spell" EXACT []
is_a: HP:0000118

[Term]
id: HP:0000902
name: obsolete Turn
is_obsolete: true
replaced_by: HP:0001250

[Term]
id: HP:0000903
is_obsolete: true
replaced_by: HP:0000902
"""
GENES = """#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\ttype_of_gene
10116\t1\tZrb1\tZB|Zb1\tzorbase 1\tprotein-coding
10116\t2\tNEWENTRY\t-\tRecord to support submissions\tother
10116\t3\tLOC3\t-\tan enhancer\tbiological-region
77\t4\tzrb\t-\t-\tprotein-coding
"""


def write_mesh_xml(folder, year):
    """The records of `MESH_TABLE`, as NLM publishes them."""
    records = {"Descriptor": [], "Supplemental": []}
    for row in MESH_TABLE.replace("MESH:", "").splitlines()[1:]:
        id, name, synonyms, trees, mapped_to, taxon = row.split("\t")
        kind, tag = ("Supplemental", "SupplementalRecord") if mapped_to else ("Descriptor", "Descriptor")
        headings = _each(
            "<HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*{}</DescriptorUI>"
            "</DescriptorReferredTo></HeadingMappedTo>",
            mapped_to,
        )
        records[kind].append(
            f"<{kind}Record><{tag}UI>{id}</{tag}UI><{tag}Name><String>{name}</String></{tag}Name>"
            "<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D000006"
            "</DescriptorUI><DescriptorName><String>Elbow</String></DescriptorName></DescriptorReferredTo>"
            "</PharmacologicalAction></PharmacologicalActionList>"
            f"<TreeNumberList>{_each('<TreeNumber>{}</TreeNumber>', trees)}</TreeNumberList>"
            f"<HeadingMappedToList>{headings}</HeadingMappedToList>"
            '<ConceptList><Concept PreferredConceptYN="Y">'
            f"<RegistryNumberList>{_each('<RegistryNumber>txid{}</RegistryNumber>', taxon)}</RegistryNumberList>"
            f"<TermList>{_each('<Term><String>{}</String></Term>', f'{name}|{synonyms}')}</TermList>"
            f"</Concept></ConceptList></{kind}Record>"
        )
    for kind, listed in records.items():
        opening = f'<?xml version="1.0"?>\n<!DOCTYPE {kind}RecordSet SYSTEM "mesh.dtd">\n<{kind}RecordSet>'
        content = f"{opening}{''.join(listed)}</{kind}RecordSet>"
        (folder / f"{kind[:4].lower()}{year}.gz").write_bytes(gzip.compress(content.encode()))


def _each(template, listed):
    return "".join(template.format(item) for item in listed.split("|") if item)
