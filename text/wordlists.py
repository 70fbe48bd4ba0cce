"""The word lists behind `terms`. A change to one means raising the version of each cached stage that uses it."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The chat model's weights were fitted with `CHAT_STOP_WORDS`, so these two lists change only when it is trained again.
_GRAMMAR = word_set("""
    about also and any are been both but can could did does doing for from had has have here how into its just our
    should some than that the their them then there these they this those too was were what when where which who why
    will with would you your
""")
CHAT_STOP_WORDS = _GRAMMAR | word_set("""
    add after all back because before don done each get going good isn let like look make maybe more need not now okay
    one only other out please same see still sure think use used using want way well while yeah yes
""")

_MORE_GRAMMAR = _GRAMMAR | word_set("""
    a am an as at be being by do having he her his i if in is it me might my of on or ours s shall she so such t to us
    very we whom whose
""")
# Never indexed. Words that are also names in software (go, make, not, done) are left out of the list.
INDEX_STOP_WORDS = _MORE_GRAMMAR | word_set("""
    d didn doesn don hers herself him himself isn itself ll m myself re theirs themselves ve wasn yours
    और का कि किया की के को कौन क्या क्यों कब कहाँ कैसे तो था थी थे ने पर भी में यह वह से हम हमने ही है हैं लिए
""")
# Two statements are compared by what they choose, so the words of choosing go too.
STATEMENT_STOP_WORDS = _MORE_GRAMMAR | word_set("""
    im ive ill lets let may must onto via through over while whether not no never nor yes yeah yep ok okay sure right
    well hm hmm oh ah please really quite again still already now today all each every either own one ones thing things
    stuff way etc up out per anyway btw fyi maybe perhaps probably definitely simply always instead rather actually
    ahead back like want wants wanted need needs needed think thought guess going go goes went gone get gets got make
    makes made use uses used using decide decided decision decisions agree agreed choose chose chosen pick picked opt
    opted settle settled stick sticking adopt adopted prefer preferred propose proposed suggest suggested recommend
    recommended switch switched switching move moved moving change changed changing final finally reminder remember
    context note rule officially everywhere everything forward onwards fine good great cool thanks know ago earlier
    previously said say says e.g i.e eg ie and/or gonna
""")
# A title has few words to spare.
TOPIC_STOP_WORDS = word_set("""
    the and for with from into that this our use not are will all its instead when how what which
""")
# Words that restatements add and drop freely.
LIGHT_WORDS = word_set("""
    store storing stored storage keep kept stay put hold held live run running ran set add added create build built
    implement implementation introduce write written wrote file format approach option solution system provider vendor
    library tool framework platform engine based new current existing plain simple proper entire whole project handle
    manage save come came take give ensure try start continue remain happen serve question issue
""")
# Words that any software project uses. Two chats that share them are not therefore about the same one.
SOFTWARE_WORDS = word_set("""
    access account action admin agent agents.md ai algorithm analysis android angular ansible apache api app application
    architecture argument array assistant async attachment auth authentication aws azure backend backup bash batch
    boolean branch browser buffer bug build button cache callback changelog chat chatgpt check chrome class claude
    claude.md cli client cloud code codebase codex column command comment commit compile component config configuration
    connection console const container content context cpu cron css csv cursor dashboard data database dataset debug
    decision default delete dependency deploy deployment design dev developer diff directory django doc docker
    docker-compose docker-compose.yml dockerfile document documentation download e.g email endpoint env environment
    error eslint example excel exception export express false fastapi feature fetch field file filter fix flag flask
    folder format framework frontend function gemini git github github.com gitignore gitlab golang google graphql grep
    handler header host html http https i.e image implementation import index index.html index.js index.ts input install
    integration interface ios issue java javascript jest job json jwt key kubernetes lambda library lint linux list
    local localhost log logging login mac macos main main.go main.py markdown memory merge message metadata method
    migration model module mongo mongodb mysql network next.js nginx node node.js node_modules npm null numpy oauth
    object openai option output package package.json page pandas parameter parser password path pdf performance php pip
    pipeline plan plugin port postgres postgresql powershell print production project prompt pyproject.toml pytest
    python query question queue react readme readme.md redis refactor regex release repo repository request
    requirements.txt response rest review route row ruby rust schema script sdk search security server service session
    setting setup shell slack source sql sqlite src ssh staging status storage string summary sync system table tailwind
    task template terminal test testing text timeout timestamp todo token tool true tsconfig.json type typescript ubuntu
    update upload url user utf-8 uuid validation variable version vite vscode vue web website windows workflow xml yaml
    yarn
""")
# With those, what frameworks and habit put in the names of files and branches.
SCAFFOLD_WORDS = word_set("""
    about agents asgi asset base bin bugfix cargo changes chore cmd common compose conf conftest constant contributing
    controller core crate create dependencies develop dist drizzle feat footer form gemfile global gradle head helper
    home hook hotfix init initializer internal jsconfig layout lib licence license loading lock logger logout makefile
    manage manifest master middleware mod nav navbar new next nuxt pkg playwright pnpm pom postcss prisma profile
    provider public pyproject readme register requirement resource root router run serializer setuptest sidebar signup
    spec staging static store style supabase svelte trunk tsconfig util vercel view vitest webpack wip wsgi
""")

# A pattern's alternatives. Those who look for a denial add what else rules a thing out in their kind of text.
NEGATIONS = "not|never|no|none|nobody|nothing"

_SYNONYMS = """
    postgres postgresql pg psql | database db | kubernetes k8s | javascript js | typescript ts | mongodb mongo
    authentication auth authenticate | login signin | configuration config configure | repository repo
    certificate cert | documentation docs doc | environment env | production prod | development dev | application app
    directory folder dir | image picture photo | email mail | integer int | minute min mins | second sec secs
    hour hr hrs | maximum max | yaml yml | dependency dep deps | specification spec | amount money | website site
    delete remove | send sent | pay paid | buy bought | parameter param | administrator admin
    fix repair | show shown display
    expire expiry expiration | retain retention | approve approval | deploy deployment | price pricing
    2 two | 3 three | 4 four | 5 five | 6 six | 7 seven | 8 eight | 9 nine | 10 ten | 12 twelve | 15 fifteen
    20 twenty | 30 thirty | 60 sixty | 90 ninety | 100 hundred
"""
# Each word with the first of its group.
SYNONYMS = {word: group.split()[0] for group in _SYNONYMS.replace("\n", "|").split("|") for word in group.split()}

# Words that frame a question and say nothing of its subject. They count little in ranking, and not for relevance.
FRAMING = word_set("""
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
        for entry in word_set("""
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

# Verbs that name an aim, and leave open how it is reached.
GOAL_VERBS = word_set("""
    address adjust clean cleanup correct debug enhance fix handle improve investigate optimise optimize polish refactor
    refine repair resolve review rework revise simplify speed tidy tweak update
""")
# Verbs with which a change is asked for or reported.
VERBS = GOAL_VERBS | word_set("""
    abort accept add adopt align allow append apply archive ask assign attach avoid ban base batch bind block bound
    buffer build bump bundle bypass cache calculate call cancel cap capture catch centralise centralize change check
    choose clamp classify clear close collapse collect combine commit compare compress compute configure consolidate
    continue convert copy count create debounce decouple decrease deduplicate default defer define delay delegate delete
    deny deploy deprecate derive detect disable disallow discard display distinguish downgrade drop embed emit enable
    encode encrypt enforce ensure escape exclude exit expand expire export expose extend extract fail fall fetch filter
    flush forbid force format forward gate generate give grant group guard harden hash hide highlight honour honor host
    ignore implement import include increase index infer inject inline insert install introduce invalidate invert
    isolate keep leave let lift limit link load lock log lower make map mark mask match merge migrate mount move
    normalise normalize omit open order override paginate parallelise parallelize parse pass pause persist pick pin
    place poll populate prefer prefix preserve prevent prioritise prioritize process propagate protect provide prune
    publish purge push put query queue raise read rebuild record redact redesign redirect reduce refresh refuse register
    reinstate reject release rely remove rename render reorder replace report request require reserve reset respect
    restore restrict restructure retain retire retry return reuse revert rewrite rotate round route run sanitise
    sanitize save scan schedule scope select send separate serialise serialize serve set shard share ship show sign skip
    sort split standardise standardize start stay stop store stream strip support suppress surface swap switch sync take
    throttle throw track treat trigger trim truncate trust turn unify upgrade upload use validate verify wait warn wrap
    write
""")
