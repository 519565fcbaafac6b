# The English words that modality is read from. Verbs and nouns are lemmas. After `_` stands a
# particle, a preposition or an object.

# A relation is asserted only under these. A word that is in no list here makes it uncertain.
keeping:
  # Verbs that pass on a clause on their subject's authority, and nouns that do the same.
  reporting: >
    acknowledge add admit advise affirm announce announcement answer attest boast brief certify
    comment complain concede conclude conclusion confess confirm confirmation continue declare
    demonstrate detail determine disclose disclosure document emphasise emphasize establish explain
    find finding highlight hold indicate inform lament mean mention news note notify observe
    point_out prove quote read reaffirm record recount reiterate remark repeat reply report respond
    reveal rule say see show state statement stress tell testify tweet underline verify write
  # Words that take their clause for granted, even when they are denied.
  factive: >
    angry appreciate aware coincidence delighted disappointed discover fact forget glad grateful
    happy ironic know learn matter mind note notice pleased problem proud realise realize reason
    recall recognise recognize regret remember remind resent secret sorry surprise surprised
    surprising thrilled trouble unaware
  # Words that make their clause true, unless they are denied.
  implicative: >
    able begin case cause certain clear come come_out compel continue dare emerge end_up evident
    finish first force get go_on happen help keep last lead lucky make manage obvious official
    only persuade proceed reality remain result resume second start succeed third transpire true
    truth turn_out use wind_up
  # Verbs that make a following "to" clause come true: "She left to join Brantex."
  achieving: >
    appoint arrive beat bring combine come depart elect emigrate employ go hire join leave merge
    move name outbid partner pay quit recruit relocate resign retire return rise spend step team
    travel unite work
  # Further words that keep a "to" clause true: "was found to", "is proud to".
  before_infinitive: >
    able confirm delighted demonstrate discover find glad know lucky observe pleased proud prove
    reveal show thrilled
  # Further words that keep an "-ing" clause true: "admitted buying", "is known for founding".
  owning_up: >
    acknowledge admit confess confirm convict credit effective enjoy famous guilty instrumental
    prior report responsible successful useful worth
  # Verbs that give someone a role: "She was named chair", "She serves as chair".
  appointing: >
    act advise announce appoint be bear become begin bring choose come confirm continue create
    credit crown debut define describe designate elect emerge employ engage enlist establish follow
    form found function get hire identify inaugurate incorporate install introduce join keep know
    launch lead lecture list make manifest name open operate pick play practice practise present
    promote prove qualify reappoint recognise recognize record recruit reelect refer register
    reinstate rejoin remain rename replace report retain return run seat select serve set sign sit
    speak spend start stay step succeed swear take tap teach train unveil use volunteer welcome work
    write
  # Verbs and prepositions whose object is an event that happens.
  after_event: >
    after announce at be because carry_out celebrate cement close complete conclude confirm
    consummate demonstrate describe disclose during engineer execute finalise finalize finish follow
    following form have lead make mark mastermind observe orchestrate oversee pay_for pull_off
    recall regret report reveal seal show since through via wrap_up
  # Verbs whose subject is an event that happens.
  before_event: >
    add allow begin boost bring broaden cause cement close come_after complete cost create double
    enable expand follow give go_ahead go_through happen help increase induce last lead leave lift
    make mark occur pay_off produce prove reduce result start strengthen take_effect take_place
    transform triple turn widen yield
  # Nouns that an event passes through: "the completion of", "as a result of".
  of_event: >
    aftermath anniversary announcement completion consequence day month result time wake week year
  # Adjectives of an event that happens.
  event_adjectives: >
    acute all big bold cash chronic complete completed concomitant controversial costly dependent
    direct earlier eventual first formal friendly full high historic hostile huge initial joint
    landmark large largest last late latest leveraged long low major massive multibillion new
    official own partial previous quick rapid recent record second significant small strategic
    subsequent successful sudden surprise swift total
  # Adverbs in -ly, other than -ally. The rest keep it true, unless they are under `modifying`.
  adverbs: >
    abruptly absolutely accordingly accurately actively acutely admittedly adversely aggressively
    amicably anonymously approximately belatedly boldly briefly broadly carefully certainly cheaply
    chiefly clearly closely collectively commonly competitively completely conclusively
    concomitantly concurrently consecutively consequently considerably consistently constantly
    continuously conveniently conversely correctly currently deeply definitely definitively
    deliberately densely dependently directly easily effectively efficiently entirely exactly
    exclusively explicitly extensively extremely famously firmly firstly forcibly fortunately freely
    frequently gladly greatly handedly happily hastily heavily highly immediately importantly
    improperly increasingly indefinitely independently indirectly inevitably instantly interestingly
    intermittently intravenously invariably inversely irreversibly jointly largely lastly lately
    lawfully luckily mainly markedly merely moderately modestly monthly mostly namely narrowly
    notably obviously openly particularly partly permanently poorly positively postoperatively
    potently predominantly presently primarily privately profitably profoundly progressively
    promptly properly prospectively proudly publicly purely purposely quarterly quickly quietly
    randomly rapidly readily recently regularly relatively reluctantly remarkably repeatedly
    reproducibly respectfully respectively retrospectively reversibly rightly rigorously routinely
    safely secondly secretly selectively separately seriously severely sharply shortly shrewdly
    significantly similarly simply simultaneously singlehandedly slightly slowly smoothly solely
    spontaneously steadily strongly subcutaneously subsequently successfully suddenly surprisingly
    swiftly temporarily thoroughly tirelessly transiently ultimately unanimously undoubtedly
    unexpectedly unfortunately uniformly unlawfully unsurprisingly variously violently voluntarily
    weekly wholly widely
  # Words that join a clause to another and leave both true.
  conjunctions: >
    after although as because before besides by despite for given how now on once since so than that
    though through till until upon when where whereas while whilst why with
  # Nouns of thought or speech that only give a motive or a manner: "In a bid to grow, ..."
  circumstances: >
    addition attempt bid contrast deal decision direction end hope leadership line move name order
    part process reaction sign signal style surprise turn way
  # Participles that leave a source as good as it was.
  source_adjectives: >
    audited based certified combined completed controlled declassified detailed emailed filed joint
    leaked prepared published randomised randomized recorded released reviewed revised signed sworn
    televised updated written
  # Writings that can be taken at their word, and labels such as "Update:". People and
  # organizations can be too.
  sources: >
    abstract accounts acquisition address advisory agreement alert analysis announcement answer
    appointment archive article audit autobiography award background bio biography blog breaking
    brief briefing business call career case census certificate comment company conclusion
    conference confirmed context contract correction court cv data database datum deal decision
    declaration detail disclosure discussion document editorial education email employer entry event
    evidence exclusive experience experiment fact figure filing finance finding founder fyi general
    headline highlight hire history industry information inquiry interview introduction
    investigation item journal judgment key latest letter location magazine market medium meeting
    memo memoir merger message method milestone minute news newsletter newspaper note notice
    obituary official outcome overview page paper particular point poll post practice presentation
    press profile prospectus publication reality recap record register registry release reminder
    report research response result return review ruling section site source speech sport statement
    statistic status study subject summary survey takeaway tech technology testimony timeline
    transcript trial true truth tweet update verdict website

# Words that name another modality, where they link the two arguments or govern those that do.
# `ended` is a verb that makes a relation former, unless it is itself denied.
governing:
  negated: >
    abandon abort back_out baseless block bogus call_off cancel collapse debunk decline deny
    dismiss_as disprove dispute drop except fabricate fabrication fail fall_apart fall_through
    false falsehood far_from forbid groundless hoax inaccurate incorrect independent ineffective
    instead lose_out misconception myth pass_over prevent rebuff refuse refute reject retract
    rule_out scrap stop_short turn_down unable unaffiliated unconnected unfounded unrelated untrue
    veto vote_against vote_down walk_away without wrong
  uncertain: >
    agree aim allegation allege appear applicant apply ask assume attempt await believe bid bidder
    candidate chance claim consider contemplate contender discuss doubt due expect explore eye
    favorite favourite forecast frontrunner gossip hope intend intent intention interview_for
    investigate likely look mull negotiate negotiation nominate nomination nominee offer option pend
    pending plan poise poised possibility possible predict prediction prepare promise proposal
    propose prospect question rumor rumored rumour rumoured run_for schedule seek seem shortlist
    slate speculate speculation stand_for suggest suitor suppose suspect talk test think tip try
    uncertain unclear unknown unlikely urge want weigh wonder
  former: alumna alumnus departure resignation widow widower
  ended: >
    annul break_off break_up cease cut_tie depart discontinue dismiss dissolve divest divorce
    drop_as end expel expire fire give_up lapse lay_off leave move_from move_out oust part_way pull_out
    quit relinquish relocate_from remove_from renounce resign retire sack sell_interest sell_off
    sell_share sell_stake separate sever shut shut_down spin_off split split_up stand_down step_down
    stop terminate withdraw

# Words that name another modality, where they modify one of those words. `open` is a question or a
# condition, which outweighs a denial.
modifying:
  negated: >
    aborted abortive almost bogus erroneous erroneously fabricated failed fake false falsely
    inaccurate inaccurately incorrect incorrectly instead mistaken mistakenly nearly no phony
    unsuccessful unsuccessfully untrue wrongly
  open: >
    assuming barring could if lest may might provided providing suppose supposing unless whether
  uncertain: >
    alleged allegedly anticipated apparent apparently aspiring attempted conditionally designate
    disputed dubious elect expected fictional fictionally fictitious forthcoming future hypothetical
    hypothetically ideally imaginary imminent impending incoming intended likely maybe mooted
    nominally notionally pending perhaps planned possible possibly potential potentially practically
    presumed presumptive probable probably proclaimed proposed prospective provisionally purported
    purportedly putative reportedly reputed rumored rumoured sarcastically satirical satirically
    seldom someday speculative styled supposed supposedly suspected theoretically unconfirmed
    unofficially upcoming virtually would
  former: >
    erstwhile ex former formerly late once onetime originally ousted past previous previously
    retired
  ended: till until

classes:
  # Events that a relation is often named after. WordNet knows the others.
  events: >
    acquisition appointment buyout completion creation establishment formation founding hire hiring
    launch marriage merger move purchase recruitment relocation sale takeover transfer wedding
  # States between two parties. They are taken for granted, unless a listed word governs them.
  ties: >
    affiliation agreement alliance association collaboration connection contract correlation
    effect interaction link marriage membership partnership relation relationship role stake tie
  # What is true in one of these need not be true outside it.
  stories: >
    alternate cartoon comic conspiracy daydream drama dream episode error example exercise fable
    fantasy fiction film fool fraudster gossip hoax hypothesis ideal imagination joke legend movie
    musical myth nightmare novel opera parallel parody play plot prank prankster principle rumor
    rumour satire scenario screenplay script series show simulation sitcom spoof tabloid tale theory
    thriller universe
  # Verbs that take a claim back.
  retractions: debunk delete deny discredit disprove dispute refute retract withdraw
  # What a later clause may call the claim when it takes it back.
  claims: >
    account allegation article assertion claim deal it report rumor rumour statement story
    suggestion that this which

# Verbs of an event that has not happened while it is under way: "Brantex is buying Quillon."
culminating: >
  absorb acquire appoint become buy establish found hire join marry merge move open purchase
  relocate set_up take_over wed
