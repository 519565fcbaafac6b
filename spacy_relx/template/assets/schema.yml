works_for:
  head: [PERSON]
  tail: [ORG]
  description: "The person currently works for or leads the company. Founding it does not count by itself."
founded:
  head: [PERSON]
  tail: [ORG]
  description: "The person founded or co-founded the company."
acquired:
  head: [ORG]
  tail: [ORG]
  description: "The head company (the buyer) has bought the tail company."
based_in:
  head: [ORG]
  tail: [GPE]
  description: "The company has its headquarters in the place."
born_in:
  head: [PERSON]
  tail: [GPE]
  description: "The person was born in the place."
