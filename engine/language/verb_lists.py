"""The verbs that agreement and "her" turn on, by their base form."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# With an -s, these are hardly ever plural nouns.
VERBS = words(
    """accept accuse achieve acknowledge adapt add adjust admit adopt advise agree allow analyse analyze annoy
    anticipate apologise apologize appear apply appreciate approve argue arrange arrive ask assign assist
    assume attend avoid beg begin become behave believe belittle blame boast borrow bring build buy calm care
    carry celebrate chase choose clarify clean close collaborate come communicate complain complete confirm
    confuse connect consider consult continue contribute cooperate coordinate cope correct create criticise
    criticize cry decide defend define delegate deliver demonstrate deny describe deserve develop die
    disagree disappear discuss dismiss disrupt do dominate earn eat embrace empower enable encourage engage
    enjoy ensure enter escalate evaluate exaggerate exceed excel execute expect explain explore fail feel
    fill find finish fix follow forget get give go gossip greet grow handle hate have hear help hesitate hide
    hold identify ignore implement impress improve include inform insist inspire interrupt intimidate
    introduce investigate invite join keep know lack laugh learn leave lend let like listen live lose love
    maintain make manage mean meet miss motivate mumble navigate negotiate nod obey organise organize
    overlook overreact oversee overthink own participate pay perform persist persuade pick prefer prepare
    pretend prevent prioritise prioritize procrastinate produce promote propose protect prove provide pull
    push put raise react read realise realize receive recognise recognize recommend reduce refuse reject
    rely remain remember remind remove repeat replace resent resist resolve respect respond retain rush say
    see seek seem sell send serve settle shine shout show sigh sing sit skip sleep smile solve speak spend
    stand start stay steal stop strive struggle submit succeed suffer suggest sulk supervise swear take talk
    teach tell tend think threaten thrive throw translate treat trust try turn undermine understand use
    verify wait walk want warn wash wear welcome whine wonder worry write yell"""
)
# Either, so that the words around decide.
VERBS_OR_NOUNS = words(
    """act address answer approach attack balance block book break bully call catch cause challenge change
    charge check claim coach code command comment cook copy cost count cover cut dance deal demand design
    direct document draft draw dress drink drive drop edit email end face fall fight file flag fly focus
    force forward freeze guide hand hire hit hope host hurt influence insult judge jump label land launch
    lead lie lift load lock log look manage mark measure mentor model monitor move need note notice offer open
    order pack panic pass place plan play point post practice praise present process promise question quit
    reach record repair reply report request research return review roll run save schedule score set shape
    share ship sign smell snap sort sound spot step stick stock store study support test text thank touch
    track train travel update value visit volunteer waste watch win wish work"""
)
MOSTLY_VERBS = words(
    "act catch deal fall fight focus freeze hope jump lead look move panic reach run snap sound stick work"
)
ANY_VERB = VERBS | VERBS_OR_NOUNS
SAME_IN_THE_PAST = words("beat bet cast cost cut fit hit hurt let put quit read set shut split spread upset")
MODALS = words(
    """can cannot can't cant could couldn't did didn't didnt may might must mustn't shall should shouldn't
    will won't wont would wouldn't"""
)
# A clause can follow these with no "that".
REPORTING = words(
    """admit agree argue assume believe claim ensure fear feel hope insist know mean notice realise realize
    say suspect think understand worry"""
)
PARTICIPLES = words(
    """beaten become been begun bought broken brought built caught chosen come cut dealt done drawn driven
    eaten fallen felt flown forgotten fought found given gone got gotten grown had heard held hidden hit hurt
    kept known learnt led left lent let lost made meant met overcome overseen paid put quit read rebuilt
    rewritten risen run said sat seen sent set shown slept sold sought spent spoken stolen stood struck stuck
    taken taught thought thrown told understood undertaken won worn written"""
)
# Participles that are active with no object: "she's arrived", unlike "she's promoted".
ACTIVE_ALONE = words(
    """adapted agreed apologised apologized appeared applied argued arrived asked attempted become been begun
    behaved blossomed called changed chosen collaborated come commented complained continued contributed coped
    cried dealt decided delivered developed died disappeared dropped emerged evolved excelled failed fallen
    felt finished flourished followed forgotten fought gone got gotten graduated grown had heard helped
    improved insisted joined kept learned learnt left lied listened lived looked managed matured met moved
    offered opened participated passed performed picked played progressed promised proved proven put quit
    reached recovered refused relied remained replied resigned responded returned risen run said sat seemed
    served settled shown signed slept slipped spoken started stayed stepped stood stopped struggled studied
    succeeded suffered taken talked thought threatened thrived travelled traveled tried turned volunteered
    waited walked wanted won worked"""
)
# Passive even before a noun: "she's considered a leader".
NAMING = words("considered deemed labeled labelled nicknamed")
