"""The classes of English words that the grammar needs. Verbs and nouns are given in their plain form."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


BE = _set("am is are was were")
HAVE = _set("have has had")
MODALS = _set("will would can could should must may might shall")
AUXILIARIES = BE | HAVE | MODALS | _set("do does did")
ARTICLES = _set("a an the")
DETERMINERS = ARTICLES | _set("my our your his her their its all every each any some no this that these those both")
PREPOSITIONS = _set("in on at to for with from by of under over through via into as behind after before about per")
POINTERS = _set("it this that these those them there here he she they him you your yours one ones")
VAGUE_SUBJECTS = POINTERS | _set("""
    his her their its a an some many most everything nothing something someone people life nobody none
""")
JOINING_WORDS = _set("if when while because since although though unless what which who how why where whether so")
ADVERBS = _set("""
    always never not usually normally generally typically mostly mainly often also only just really actually still now
    currently already recently finally all both even ever definitely absolutely strongly much rarely seldom very quite
    pretty so officially originally primarily exclusively totally completely personally regularly kinda severely
    fully
""")
NEGATIONS = _set("not never no cannot")
NUMBERS = _set("one two three four five six seven eight nine ten eleven twelve")

# Verbs that say how things are arranged or what someone does as a habit.
LASTING_VERBS = _set("""
    leave use run live work own belong lead manage maintain handle host store serve listen go ship deploy release
    require depend support target follow contain hold sit talk report review approve meet happen start end begin expire
    rotate keep take teach study speak drive play eat drink write read build publish send come cost stand mean refer
    point connect cover include consist expose accept allow pay charge close open sync retain track prefer like love
    hate need get do reside rely occur last renew sign look head oversee operate provide generate sell attend back pin
    log cap limit default trigger route authenticate check call cook commute bill reset stay land freeze merge turn
    coach wear sleep practice practise volunteer walk cycle wake
""")
COMMANDS = _set("""
    identify analyze analyse outline discuss define plan design develop prepare expand elaborate gain add fix make write
    create show tell give explain help find list check run try open update remove delete change rename move let please
    highlight
    look see send put set use keep avoid answer reply respond generate describe summarize summarise translate rewrite
    refactor implement install read print continue go stop start take get do provide suggest recommend compare convert
    draft revert undo push commit merge deploy build test review format include imagine assume consider remind book call
    ask be speak talk indent name sort wrap prefix pin skip stick leave thank thanks point flag mention ensure calculate
    bump say warn split attach notify ping tag double-check stay cite sign
    spell follow treat prefer default address limit log store squash rebase quote
""")
# Verbs about this conversation or about the speaker's mind at this moment.
PASSING_VERBS = _set("""
    stop think guess suppose believe wonder hope wish want need see agree disagree understand mean feel appreciate know
    realize realise notice seem sound look bet doubt assume expect imagine suspect mind care remember recall forget
    apologize apologise get keep find hear say ask try promise reckon figure thank suggest recommend propose accept plan
    intend miss fail crash hang throw break return show appear give make help matter complain freeze error lack confirm
    admit deserve print produce output owe swear dunno await request encounter receive
""")
IRREGULAR_PAST = _set("""
    drew wore drank stood hung dug fed lent shot sank stole understood went got bought took made had met ran left began
    became came gave won lost sold found saw spent paid wrote built sent broke flew drove grew chose quit held led
    taught ate did read put set cut hit shut spoke swam rode fell threw caught brought sang thought said told heard felt
    forgot knew meant kept slept woke tore split froze sat
""")
PARTICIPLES = _set("""
    been done gone taken written given chosen known grown born seen driven eaten spoken flown run worn broken forgotten
""")
# These report a thought or a step of the job in hand, whatever the date.
UNEVENTFUL = _set("""
    thinking wondering looking trying hoping considering feeling getting wanting thought said told heard felt forgot
    knew meant asked wanted wondered noticed realized realised mentioned needed hoped figured assumed expected slept
    woke seemed looked liked pasted typed clicked checked
""")
SAME_IN_THE_PAST = _set("set put")
HABITS = _set("drink smoke drive cook swim cycle run snore gamble freelance rent")
SCHEDULING = _set("be have start begin end leave fly move expire go launch ship turn join")
MILESTONES = _set("""
    bought signed launched shipped released started finished attended won went met visited passed completed decided
    hired accepted sold received booked migrated
""")
ARRANGING = _set("use run live belong require depend expire renew listen talk store")
ARRANGED = _set("""
    deprecated owned hosted stored kept managed called due public private mandatory optional required internal shared
""")
PEOPLE_VERBS = _set("""
    handle own lead manage report prefer maintain review approve joined work live like hate speak teach study run moved
    left took play sign cover head oversee sit eat drive coach
""")
KINDS_OF_TOOL = _set("language library framework tool database protocol format system")
CONVENTION_VERBS = _set("keep name prefix wrap sort put format write pin limit store sign squash")
# After "can't", these report being stuck, and other verbs a limit that lasts.
ATTEMPTS = _set("""
    wait decide choose reproduce connect log login access open reach tell run install build start fix load sign be
    compile import push pull merge ssh come go sleep focus resist help pick locate parse
""")
DECIDING = _set("decided agreed chose chosen settled picked opted standardized standardised voted adopted")
CHANGING = _set("""
    moved switched migrated renamed replaced changed dropped upgraded relocated retired deprecated joined left hired
    became took taken stopped banned decommissioned discontinued outsourced
""")
LIFE_CHANGING = _set("""
    born grew graduated married engaged divorced adopted moved relocated joined quit retired promoted diagnosed studied
    majored switched raised founded stopped became inherited emigrated
""")
KIN = _set("mum mom dad mother father grandma grandpa wife husband son daughter hubby")
HOUSEHOLD = KIN | _set("""
    kid child children baby twin boy girl sister brother dog cat pet landlord school daycare nanny cleaner mortgage
""")
LIKING = _set("like love enjoy hate dislike prefer adore detest loathe favor favour stand")

TRAITS = _set("""
    allergic vegetarian vegan pescatarian pregnant deaf blind colorblind colourblind color colour dyslexic diabetic
    autistic asthmatic celiac coeliac lactose gluten intolerant married single divorced retired engaged widowed based
    called located employed unemployed fluent bilingual responsible from originally gay muslim jewish christian sober
    terrified scared senior junior head new remote self-employed freelance teetotal
""")
PASSING_STATES = _set("""
    broken down slow red green stuck wrong failing flaky missing empty ready done fine ok okay good great nice bad awful
    terrible perfect weird strange odd off gone back busy tired hungry sleepy bored sick ill sorry sure glad happy sad
    excited curious confused worried nervous afraid unsure lost late early interesting helpful useful awesome amazing
    cool correct right incorrect clear unclear confusing ugly messy mess better worse cold hot lovely beautiful
    delicious important crucial essential key true false null undefined unreachable unavailable offline unresponsive
    dead blank fixed finished complete solved resolved frustrated annoyed exhausted stressed thrilled grateful thankful
    hard difficult easy impossible too full almost laggy sluggish open aware able unable alive here there over up out
    asleep fun funny boring wonderful fantastic excellent crazy insane noisy loud content torn familiar comfortable
    flexible stumped acting same different similar attached corrupted stale outdated blocked pending high low dirty
    unstable buggy nightmare pain disaster about dying killing
""")
TROUBLE = _set("""
    responsibility error exception bug bugs issue problem problems question questions trouble idea ideas feeling
    headache traceback warning warnings failure typo doubt clue request thing things point guess hunch goal mistake
    fault bad output result results answer response suggestion suggestions tips advice weather rest following way reason
""")
WORK_NOUNS = _set("""
    build test release staging production prod dev deploy deployment server service database db api repo repository
    project codebase code branch main master ci pipeline cluster frontend backend app application config migration
    schema log backup cache queue worker job cron team crew standup sprint retro meeting office docs documentation port
    region version bucket secret token key package library module commit pr review ticket dashboard alert metric
    monitoring gateway proxy endpoint client customer invoice billing payment auth environment container image host
    domain site website timeout limit deadline budget on-call oncall owner lead manager company linter compiler
    framework dependency table column index timestamp flag feature script folder directory file sdk cli monorepo cutoff
    vpn admin panel vendor contract design designer engineer intern qa sla policy platform data infra storage upload
    search rate lint coverage changelog tag artifact certificate cert dns cdn webhook tenant logging testing marketing
    engineering onboarding accounting microservice subscription license licence plan warehouse shop store product
    contractor roadmap launch demo wiki runbook password login user account python node java postgres redis docker
    kubernetes git json sql typescript tab space quote comment docstring function class variable type import indentation
    traffic message
""")
# Nouns of which someone or something has one at a time, so that a new value replaces the old.
ATTRIBUTES = _set("""
    name birthday age timezone zone email address editor shell os port region version timeout limit deadline budget url
    title role size length width pronoun location hostname ttl retention ide anniversary rent salary allergy diet
    job city surname stack
""")
# These too, but only when the value is a name: "My manager is vegetarian" replaces nobody.
POSTS = _set("manager boss owner lead employer")
# Tools of which one thing uses one at a time.
JOB_OF_TOOL = {
    tool: job
    for job, tools in {
        "build tool": "make ninja bazel buck gradle maven msbuild",
        "bundler": "webpack vite parcel",
        "js package manager": "npm yarn pnpm",
        "python package manager": "poetry uv pipenv pdm",
    }.items()
    for tool in tools.split()
}
MEASURES = _set("port region version zone timeout")
# "I have a..." with one of these introduces the job in hand.
MATERIAL = _set("list file function table text script array string dataframe code csv dataset example pieces")
# With "the", these are the piece of code in view.
CODE_IN_VIEW = _set("""
    function variable import script file code line page button method class loop query test commit pr diff log comment
    type column table list array string value response regex patch branch job container
""")
LIST_VERBS = _set("""
    run own have has maintain operate look after called named include responsible consist manage got there namely these
    following owned managed maintained its their charge handle make up comprise belong plus team crew we us list
""")


def plain(word: str) -> str:
    """A word without the ending of its plural or of the third person."""
    if word in ("has", "does", "goes"):
        return {"has": "have", "does": "do", "goes": "go"}[word]
    if len(word) < 3 or not word.isalpha() or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) and word != "caches" else word[:-1]
