# Each file name maps to its text, and to all the plain facts that it states. A fact under `may` is true
# but not required. The texts are model-written and model-labelled, with invented names.

# Lines and blocks
lines.txt:
  text: "Janet Cole works for Quillon Labs\nTom Keller works for Halden Bank\nNorvik Systems acquired Brantex Inc\n"
  facts: [[Janet Cole, works_for, Quillon Labs], [Tom Keller, works_for, Halden Bank], [Norvik Systems, acquired, Brantex Inc]]
heading.txt:
  text: "Halden Bank\nNorvik Systems acquired Quillon Labs.\n"
  facts: [[Norvik Systems, acquired, Quillon Labs]]
bullets.md:
  text: "- Halden Bank acquired Quillon Labs\n- Tom Keller works for Norvik Systems\n- Janet Cole founded Brantex Inc\n"
  facts: [[Halden Bank, acquired, Quillon Labs], [Tom Keller, works_for, Norvik Systems], [Janet Cole, founded, Brantex Inc]]
bullets.html:
  text: "<html><body><ul><li>Halden Bank acquired Quillon Labs</li><li>Tom Keller works for Norvik Systems</li><li>Janet Cole founded Brantex Inc</li></ul></body></html>"
  facts: [[Halden Bank, acquired, Quillon Labs], [Tom Keller, works_for, Norvik Systems], [Janet Cole, founded, Brantex Inc]]
wrapped.txt:
  text: "After a year of talks with the owners and with their two lenders, Halden\nBank acquired Quillon Labs. The chemist and former teacher Janet Cole\nfounded Norvik Systems.\n"
  facts: [[Halden Bank, acquired, Quillon Labs], [Janet Cole, founded, Norvik Systems]]

# Marks that are not prose
bold.md:
  text: "**Janet Cole** founded **Norvik Systems**.\n\nHalden Bank acquired [Quillon Labs](quillon.md).\n"
  facts: [[Janet Cole, founded, Norvik Systems], [Halden Bank, acquired, Quillon Labs]]
struck.md:
  text: "~~Halden Bank acquired Quillon Labs.~~\n\n<!-- Janet Cole founded Norvik Systems. -->\n"
  facts: []
footnotes.txt:
  text: "Janet Cole founded Norvik Systems.[1] Halden Bank acquired Quillon Labs.[2][3] Tom Keller was born in Denver.[4]"
  facts: [[Janet Cole, founded, Norvik Systems], [Halden Bank, acquired, Quillon Labs], [Tom Keller, born_in, Denver]]
tickers.txt:
  text: "Norvik Systems (NASDAQ: NRVK) acquired Quillon Labs (NYSE: QLB)."
  facts: [[Norvik Systems, acquired, Quillon Labs]]
ticker_alias.txt:
  text: "Norvik Systems (NYSE: NVK) grew. Tom Keller works for the NYSE."
  facts: [[Tom Keller, works_for, NYSE]]
agency.txt:
  text: "Halden Bank acquired Quillon Labs (Reuters)."
  facts: [[Halden Bank, acquired, Quillon Labs]]

# Whose fact it is
relative.txt:
  text: "Tom Keller's wife works for Halden Bank. Janet Cole's father was born in Oslo."
  facts: []
friend.txt:
  text: "A friend of Tom Keller founded Norvik Systems."
  facts: []
respectively.txt:
  text: "Janet Cole and Tom Keller work for Norvik Systems and Quillon Labs, respectively."
  facts: [[Janet Cole, works_for, Norvik Systems], [Tom Keller, works_for, Quillon Labs]]
gapped.txt:
  text: "Janet Cole was born in Oslo and Tom Keller in Denver."
  facts: [[Janet Cole, born_in, Oslo], [Tom Keller, born_in, Denver]]
quoted_pronoun.txt:
  text: 'Tom Keller praised the new director. "He was born in Oslo," Keller said.'
  facts: []
speaker.txt:
  text: 'Janet Cole said: "She founded Quillon Labs."'
  facts: []
parent_firm.txt:
  text: "Brantex Motors is based in Oslo. Its parent, Brantex, acquired Quillon Labs."
  facts: [[Brantex Motors, based_in, Oslo], [Brantex, acquired, Quillon Labs]]
graduate.txt:
  text: "Tom Keller, a physician and graduate of Quillon College, was chosen."
  facts: []
branch.txt:
  text: '"Rates will rise," said Tom Keller, an economist at Halden Bank in Tokyo.'
  facts: [[Tom Keller, works_for, Halden Bank]]
daughter.txt:
  text: "Mira Anne Voss was born in Oslo on 30 October 1825 to the poet Tom Voss and his wife Anne."
  facts: [[Mira Anne Voss, born_in, Oslo]]
  may: [[Tom Voss, spouse_of, Anne], [Anne, spouse_of, Tom Voss]]

# What is claimed
no_apostrophe.txt:
  text: "Halden Bank didnt acquire Quillon Labs."
  facts: []
correction.txt:
  text: "An earlier version of this article incorrectly stated that Janet Cole founded Norvik Systems."
  facts: []
unconfirmed.txt:
  text: "According to unconfirmed reports, Halden Bank acquired Quillon Labs."
  facts: []
voted_down.txt:
  text: "Shareholders voted against Halden Bank's acquisition of Quillon Labs."
  facts: []
postponed.txt:
  text: "Halden Bank postponed its acquisition of Quillon Labs."
  facts: []
future.txt:
  text: "Halden Bank is buying Quillon Labs next year."
  facts: []
either.txt:
  text: "Either Janet Cole or Tom Keller founded Quillon Labs."
  facts: []
german.txt:
  text: "Janet Cole hat Quillon Labs nicht gegründet. Tom Keller arbeitet nicht bei Halden Bank in Berlin."
  facts: []

# Names that only stand together
idle.txt:
  text: "Mary Brown has never heard of Siemens. David Miller criticized Boeing on Monday. Halden Bank sells loans in Oslo."
  facts: []
