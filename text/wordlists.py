"""The few words that search treats specially."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Never indexed. Words that are also names in software (go, make, not, done) are left out of the list.
STOP_WORDS = _words("""
    a about also am an and any are as at be been being both but by can could d did didn do does doesn doing don for from
    had has have having he her here hers herself him himself his how i if in into is isn it its itself just ll m me
    might my myself of on or our ours re s shall she should so some such t than that the their theirs them themselves
    then there these they this those to too us ve very was wasn we were what when where which who whom whose why will
    with would you your yours
    और का कि किया की के को कौन क्या क्यों कब कहाँ कैसे तो था थी थे ने पर भी में यह वह से हम हमने ही है हैं लिए
""")

# Words that frame a question and say nothing of its subject. They count little in ranking, and not for relevance.
FRAMING = _words("""
    actually after again ago agree all already anything approach around ask back before best between chat choice choose
    conclude conclusion conversation current currently decide decision describe detail discuss discussion during
    earlier end ever everything exactly explain far find finally get give going handle happen instead kind know last
    lately latest like likely long look made make many mean mention more most much need no not now often old one opt out
    over pick please previous previously rather rationale really reason recall recent recently regarding relate remember
    remind say see settle show something sort still take talk tell thing think through time topic try type up use
    versus vs want way whether while yet
""")

_NUMBERS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred
"""
NUMBERS = dict(zip(_NUMBERS.split(), [*range(20), *range(20, 101, 10)], strict=True))

# The stemmer only strips endings, and a question ("did we choose") has another form than its answer ("we chose").
VERB_FORMS = {
    form: forms[0]
    for forms in (
        entry.split("/")
        for entry in _words("""
            become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
            choose/chose/chosen come/came draw/drew/drawn drive/drove/driven eat/ate/eaten fall/fell/fallen feel/felt
            find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given
            grow/grew/grown hang/hung hear/heard hide/hid/hidden hold/held keep/kept know/knew/known lead/led
            learn/learnt lose/lost make/made mean/meant meet/met override/overrode/overridden pay/paid rebuild/rebuilt
            rewrite/rewrote/rewritten run/ran say/said see/saw/seen sell/sold send/sent speak/spoke/spoken spend/spent
            take/took/taken teach/taught tell/told think/thought throw/threw/thrown understand/understood
            undo/undid/undone win/won write/wrote/written
        """)
    )
    for form in forms[1:]
}
