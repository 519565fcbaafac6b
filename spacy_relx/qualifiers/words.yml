# The English words that qualifiers are read from, as lemmas. After `_` stands a particle.

# Verbs of something that lasts. A relation that is named after one is a state, and not an event.
lasting: >
  act advise affiliate appear associate attend base be belong broadcast chair coach compete
  contain control depend direct edit educate employ fight govern have head headquarter held hold host
  house include inhabit know lead led lie live locate maintain manage manufacture marry occupy
  operate own perform play preside produce reign relate remain represent reside rule run serve
  situate sponsor stay study supply support teach train use work write
# People who are named after one event, and not after a state.
doers: nominee participant recipient winner
# Verbs and nouns that begin a state.
beginning: >
  accession annexation appointment election inauguration marriage pick promotion
  accept acquire add admission admit annex appoint arrive assign assume become begin buy cede choose consolidate
  create crown debut
  designate draft elect emigrate enlist enrol enroll enter establish form found hire inaugurate
  incorporate induct install integrate join launch list loan marry merge move name open ordain premiere promote purchase
  recruit rejoin relegate relocate rename replace return select settle sign start succeed swear take trade
  transfer unite wed
# Verbs and nouns that end a state, beside those that make it `former`.
ending: >
  abolish close death defect die disband dismissal graduate graduation lose retirement sell
  withdrawal
# Verbs by which their subject ceases to be, and with it all that is said of it.
ceasing: abolish consolidate disband dissolve merge
# Nouns that are no events to WordNet, but whose date and price are those of what they stand for.
occasions: >
  agreement album bid cash ceremony championship consideration contract cost cup deal debut draft
  edition fee game match offer package payment price sale season series sum total tour transaction
  value
# Verbs and adjectives that link a deal to its price: "a deal worth", "valuing it at".
valuing: cost pay price spend total value worth
# Prepositions that date one thing by another, or set it against another.
contrasting: >
  after against ahead amid because before compare despite except following instead prior than
  unlike versus
# Job titles whose commonest sense in WordNet is no person.
titles: >
  anchor boss ceo cfo chair chief cofounder coo counsel cto deputy executive founder general head
  md principal spokesperson vp
# Words before a job title that are no part of it.
beside_titles: >
  appointed current elected embattled ex first former future incoming late longtime new newly next outgoing then veteran
