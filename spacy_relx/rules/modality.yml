# English cues of modality. `open` is a question or a condition, which outweighs a denial.
# `ended` is a verb that makes a relation former, unless it is itself denied.

# Lemmas of words that link the two arguments, or that govern those which do. After `_` stands a
# particle, a preposition or an object.
governing:
  negated: >
    abandon abort back_out baseless block call_off cancel collapse debunk decline deny dismiss_as
    disprove dispute drop except fail fall_apart fall_through false far_from forbid groundless
    incorrect independent ineffective instead lose_out myth pass_over prevent rebuff refuse refute
    reject rule_out scrap stop_short turn_down unable unaffiliated unconnected unfounded unrelated
    untrue veto walk_away without wrong
  uncertain: >
    agree aim allege appear apply ask assume attempt await believe bid chance claim consider
    contemplate discuss doubt due expect explore eye forecast hope intend intent intention
    investigate likely look mull negotiate negotiation offer option pend pending plan poise poised possibility
    possible predict prepare promise proposal propose prospect question rumor rumored rumour rumoured
    schedule seek seem slate speculate speculation suggest suppose suspect talk test think tip try
    uncertain unclear unknown unlikely urge want weigh wonder
  former: alumna alumnus departure resignation widow widower
  ended: >
    annul break_off break_up cease cut_tie depart discontinue dismiss dissolve divest divorce
    drop_as end expel expire fire give_up lapse lay_off leave move_from move_out oust part_way pull_out
    quit relinquish relocate_from remove_from renounce resign retire sack sell_interest sell_off
    sell_share sell_stake separate sever shut shut_down spin_off split split_up stand_down step_down
    stop terminate withdraw

# Words that modify those.
modifying:
  negated: almost failed falsely instead mistakenly nearly no unsuccessful unsuccessfully wrongly
  open: could if may might unless whether
  uncertain: >
    alleged allegedly apparently attempted expected future incoming likely maybe pending perhaps planned
    possible possibly potential potentially probably proposed prospective purported purportedly
    reportedly rumored rumoured supposedly unconfirmed
  former: >
    erstwhile ex former formerly late once onetime originally ousted past previous previously
    retired
  ended: till until
