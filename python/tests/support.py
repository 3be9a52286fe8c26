"""The command as an oracle, the docs' examples, and a tiny model-written lexicon."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The separately built binary if there is one, and else the package's own command.
COMMAND = os.environ.get("ENTYDIG") or Path(sys.executable).with_name("entydig")

SENTENCES = [
    "Han spelar gitarr i ett band.",
    "Hon sparade filen på datorn.",
    "Vi åt upp filen med mjölk och ost.",
    "Bilen bytte fil på vägen 🚗 mot Växjö!",
    "Musen åt osten, men datormusen låg kvar.",
    "Är ”banan” hal efter regnet?",
]


def texts(count, seed=1):
    rng = random.Random(seed)
    return [" ".join(rng.choices(SENTENCES, k=rng.randint(1, 4))) for _ in range(count)]


def cli(*arguments, stdin=""):
    done = subprocess.run([COMMAND, *arguments], input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def cli_jsonl(records, *arguments):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    tagged = cli("tag", "--format", "jsonl", *arguments, stdin=lines)
    return [json.loads(line) for line in tagged.splitlines()]


def cli_conllu(sentences, *arguments):
    """The best sense and its probability for each (form, lemma, pos), or None."""
    lines = []
    for sentence in sentences:
        for number, (form, lemma, pos) in enumerate(sentence, 1):
            lines.append(f"{number}\t{form}\t{lemma or '_'}\t{pos or '_'}" + "\t_" * 6)
        lines.append("")
    tagged = cli("tag", "--format", "conllu", *arguments, stdin="\n".join(lines) + "\n")
    words = [line for line in tagged.splitlines() if line[:1].isdigit()]
    found = [re.search(r"Sense=(.*)\|SenseProb=([\d.]+)", line) for line in words]
    return [match and (match[1], float(match[2])) for match in found]


def blocks(page, language):
    """The fenced blocks of one language in a page of the docs."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.M | re.S)
    return [code for kind, code in found if kind == language]


# Sense, primary descriptor, lemgram, and the forms after the lemma.
LEXICON = [
    row.split()
    for row in """
    mat..1 PRIM..1 mat..nn.1 maten
    sak..1 PRIM..1 sak..nn.1 saken
    göra..1 PRIM..1 göra..vb.1 gör
    upp..1 PRIM..1 upp..ab.1
    äta..1 mat..1 äta..vb.1 äter åt
    äta_upp..1 äta..1 äta_upp..vbm.1 äter_upp åt_upp
    mjölk..1 mat..1 mjölk..nn.1 mjölken
    ost..1 mjölk..1 ost..nn.1 osten
    yoghurt..1 mjölk..1 yoghurt..nn.1 yoghurten
    grädde..1 mjölk..1 grädde..nn.1 grädden
    smör..1 mjölk..1 smör..nn.1 smöret
    verktyg..1 sak..1 verktyg..nn.1 verktyget
    såg..1 verktyg..1 såg..nn.1 sågen
    hammare..1 verktyg..1 hammare..nn.1 hammaren
    tång..1 verktyg..1 tång..nn.1 tången
    dator..1 sak..1 dator..nn.1 datorn
    program..1 dator..1 program..nn.1 programmet
    skärm..1 dator..1 skärm..nn.1 skärmen
    spara..1 göra..1 spara..vb.1 sparar sparade
    väg..1 sak..1 väg..nn.1 vägen
    bil..1 väg..1 bil..nn.1 bilen
    fil..1 verktyg..1 fil..nn.2 filen
    fil..3 mjölk..1 fil..nn.1 filen
    fil..4 dator..1 fil..nn.1 filen
    fil..5 väg..1 fil..nn.1 filen
    mus..1 sak..1 mus..nn.1 musen
    mus..2 dator..1 mus..nn.1 musen
    """.strip().splitlines()
]
INFLECTIONS = {
    "nn": ["sg indef nom", "sg def nom"],
    "vb": ["inf aktiv", "pres ind aktiv", "pret ind aktiv"],
    "ab": ["invar"],
}


def write_saldo(folder):
    """Writes saldo.txt, saldom.xml and vectors.txt, whose words lie near their descriptors."""

    def feats(**values):
        return "".join(f'<feat att="{name}" val="{value}"/>' for name, value in values.items())

    rng, rows, entries = random.Random(1), [], {}
    vectors = {}
    for sense, primary, lemgram, *forms in LEXICON:
        lemma, pos = lemgram.split("..")[0], lemgram.split("..")[1][:2]
        spelled = lemma.replace("_", " ")
        rows.append(f"{sense}\t{primary}\tPRIM..1\t{lemgram}\t{spelled}\t-\t-\n")
        inflected = list(zip([lemma, *forms], INFLECTIONS[pos], strict=False))
        body = ""
        for form, msd in inflected + [(lemma, "ci")] * (pos == "nn"):
            words = form.split("_")
            for place, word in enumerate(words, 1):
                mark = f" 1:{place}-{len(words)}" * (len(words) > 1)
                body += f"<WordForm>{feats(writtenForm=word, msd=msd + mark)}</WordForm>"
        head = feats(writtenForm=spelled, lemgram=lemgram)
        head = f"<FormRepresentation>{head}</FormRepresentation>"
        entries[lemgram] = f"<LexicalEntry><Lemma>{head}</Lemma>{body}</LexicalEntry>\n"
        base = vectors.get(primary.split("..")[0], [0] * 16)
        vectors.setdefault(lemma, [value + rng.gauss(0, 1) for value in base])
    folder.mkdir()
    lmf = f"<LexicalResource><Lexicon>\n{''.join(entries.values())}</Lexicon></LexicalResource>\n"
    table = [f"{word} {' '.join(map(str, vector))}\n" for word, vector in vectors.items()]
    (folder / "saldo.txt").write_text("".join(rows), "utf-8")
    (folder / "saldom.xml").write_text(lmf, "utf-8")
    (folder / "vectors.txt").write_text(f"{len(table)} 16\n{''.join(table)}", "utf-8")


def gold(marked, sense):
    """A record of JSON Lines, from a sentence with its target in square brackets."""
    start, end = marked.index("["), marked.index("]") - 1
    return {"text": re.sub(r"[][]", "", marked), "start": start, "end": end, "sense": sense}


GOLD = [
    gold("Hon sparade [filen] på datorn.", "fil..4"),
    gold("Programmet öppnar [filen] på skärmen.", "fil..4"),
    gold("Vi åt [fil] med yoghurt och flingor.", "fil..3"),
    gold("Bilen bytte [fil] på vägen.", "fil..5"),
    gold("Han slipade sågen med en [fil].", "fil..1"),
    gold("[Musen] åt osten.", "mus..1"),
]

THESAURUS = "class\tpos\tparagraph\tword\n" + "".join(
    f"{name}\tn\t1\t{word}\n"
    for name, words in {
        "föda": "mjölk yoghurt fil ost smör",
        "redskap": "verktyg såg fil hammare",
        "data": "dator program fil skärm xyzzy",
    }.items()
    for word in words.split()
)
