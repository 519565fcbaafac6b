# The relations that `ask` looks for when it is not told what to find. The types are those of
# spaCy's English pipelines.

# People
born_on: {head: PERSON, tail: DATE, claim: "{head} was born on {tail}."}
died_on: {head: PERSON, tail: DATE, claim: "{head} died on {tail}."}
born_in: {head: PERSON, tail: GPE, claim: "{head} was born in {tail}."}
died_in: {head: PERSON, tail: GPE, claim: "{head} died in {tail}."}
lives_in: {head: PERSON, tail: GPE, claim: "{head} has a home in {tail}."}
spouse_of: {head: PERSON, tail: PERSON, symmetric: true, claim: "{head} was married to {tail}."}
sibling_of: {head: PERSON, tail: PERSON, symmetric: true, claim: "{head} is a brother or sister of {tail}."}
parent_of: {head: PERSON, tail: PERSON, claim: "{tail} is a son or daughter of {head}."}
succeeded: {head: PERSON, tail: PERSON, claim: "{head} replaced {tail} in a job."}
educated_at: {head: PERSON, tail: ORG, claim: "{head} studied at {tail}."}
works_for: {head: PERSON, tail: ORG, claim: "{head} was employed by {tail}.", qualifiers: {post: job title}}
leads: {head: PERSON, tail: ORG, claim: "{head} is the head of {tail}.", qualifiers: {post: job title}}
founded: {head: PERSON, tail: ORG, claim: "{tail} was founded by {head}."}
member_of_party: {head: PERSON, tail: ORG, claim: "{head} was a member of the political party {tail}."}
in_government_of: {head: PERSON, tail: [GPE, NORP], claim: "{head} is a member of the government of {tail}.", qualifiers: {post: job title}}

# Firms and other organizations
acquired: {head: ORG, tail: ORG, claim: "{head} bought the company {tail}.", qualifiers: {price: MONEY}}
merged_with: {head: ORG, tail: ORG, symmetric: true, claim: "{head} merged with {tail}."}
subsidiary_of: {head: ORG, tail: ORG, claim: "{tail} owns {head}."}
has_stake_in: {head: ORG, tail: ORG, claim: "{head} owns shares in {tail}."}
competes_with: {head: ORG, tail: ORG, symmetric: true, claim: "{head} is a business rival of {tail}."}
sued: {head: ORG, tail: ORG, claim: "{head} sued {tail}."}
based_in: {head: ORG, tail: [GPE, NORP], claim: "{head} is an organization from {tail}."}
founded_on: {head: ORG, tail: DATE, claim: "{head} was founded in {tail}."}
makes: {head: ORG, tail: PRODUCT, claim: "{head} is the maker of {tail}."}

# Places
located_in: {head: [GPE, LOC, FAC], tail: GPE, claim: "{head} is located in {tail}."}
capital_of: {head: GPE, tail: GPE, claim: "{head} is the capital of {tail}."}

# Works
written_by: {head: WORK_OF_ART, tail: PERSON, claim: "{tail} is the author of the book {head}."}
directed_by: {head: WORK_OF_ART, tail: PERSON, claim: "{head} was directed by {tail}."}
performed_by: {head: WORK_OF_ART, tail: [PERSON, ORG], claim: "{head} is a song or album by {tail}."}
released_on: {head: WORK_OF_ART, tail: DATE, claim: "{head} was released in {tail}."}
