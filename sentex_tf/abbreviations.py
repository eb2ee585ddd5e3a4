"""The words that tell the splitter whether a full stop ends a sentence."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEVER_END = _words(
    """e.g eg i.e ie cf c.f vs v.s viz approx ca dr drs prof mr mrs messrs st mt w.r.t a.k.a aka
    incl excl esp pv cv subsp ssp syn s.t w.l.o.g et"""
)

# These stand before a number or a label, and most are also ordinary words.
BEFORE_NUMBERS = _words(
    """fig figs eq eqs eqn eqns ref refs sec secs sect sects tab tabs tbl ch chap chaps app appx
    alg algo thm lem prop def cor no nos nr vol vols p pp para art ex exp expt suppl supp ver
    ed eds jan feb mar apr jun jul aug sep sept oct nov dec avg est"""
)

# These end a sentence only before one of `OPENERS`.
MAY_END = _words(
    """sp spp var nov gen aff resp inc ltd co corp bros dept univ inst jr sr ph.d ibid wt
    proc natl acad sci int conf phys chem biol rev lett res med eng soc comput appl"""
)

# Words that often begin a sentence and are seldom part of a name.
OPENERS = _words(
    """A An The This That These Those There Their They It Its We Our I He She His Her Here In On
    At By For From To Of With Without Within Under Over After Before During Since While When Where
    Whereas Whether What Which Who Why How If As Although Though Because But And Yet So Thus Hence
    However Moreover Furthermore Further Therefore Finally First Firstly Second Secondly Third Next
    Then Also Additionally Instead Nevertheless Nonetheless Consequently Specifically Similarly
    Recently Overall Together Both Each All Most Many Some Several Such One Two Three No Not None
    Other Another Among Despite Unlike Using Based Given Let Note See Results Methods Conclusions
    Conclusion Data Patients Participants Experiments Compared According Interestingly Notably"""
)

# Nouns that take a letter, as in "vitamin D" and "Appendix B".
LETTERED = _words(
    """vitamin hepatitis influenza protein kinase type group class grade phase stage factor panel
    appendix annex figure table section part model method algorithm theorem lemma case study
    experiment condition site set matrix cohort complex supplement"""
)

BEFORE_INITIALS = _words("by and & from to with thank thanks of author authors following")
