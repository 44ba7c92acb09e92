"""The words that only hold a sentence together, by language. They say nothing of its subject, and show its language."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = {
    "en": word_set(
        """a an the and or but nor of in on at to for from by with as is are was were be been being am has have had
        having do does did it its this that these those he she they we you i him her them us his their our your my me
        who whom whose which what when where while why how there here than then so such also into onto over under
        about after before between during through until since upon within among against up out off if because although
        though however will would can could may might shall should must not no both each other some any all more most
        very only just own same too s t ll ve re d m itself himself herself themselves"""
    ),
    "de": word_set(
        """der die das den dem des ein eine einer einem einen und oder ist sind war wurde wurden wird werden hat haben
        von mit auf für im in an am zu zum zur bei nach aus um über als auch sich es nicht dass was wie wer wo wann
        warum welche welcher welches gibt zwischen viele ich man kann"""
    ),
    "es": word_set(
        """el la los las un una de del y o es son fue ha han en para por con a al que se su sus no lo como más este
        esta está qué cuál cuáles cómo cuándo dónde quién cuánto cuánta cuántos cuántas cual hay entre sobre tiene"""
    ),
    "fr": word_set(
        """le la les l un une des du de d et ou est sont a ont été en dans pour par sur avec au aux ce cette qui que
        qu il elle se ne pas plus son sa ses quel quelle quels quelles quoi comment pourquoi quand où combien y entre
        à je moi"""
    ),
    "id": word_set(
        """apa apakah siapa bagaimana mengapa kenapa kapan berapa mana yang dan di ke dari untuk dengan adalah ini itu
        pada dalam antara tentang tidak ada saja"""
    ),
    "it": word_set(
        """il lo la i gli le l un una di del della dei delle degli dell e è o sono ha hanno che cosa cos qual quale
        quali come perché quando dove chi quanto quanti quante in nel nella per con da a al tra sul sulla si non più"""
    ),
    "nl": word_set(
        """de het een en of is zijn was werd heeft van in op met voor aan te dat die niet naar bij door wat hoe waarom
        welke hoeveel er"""
    ),
    "pt": word_set(
        """o a os as um uma de do da dos das e é ou são foi tem que qual quais como quando onde quem quanto quantos
        quantas por em no na nos nas para com ao entre sobre se seu sua não mais há está"""
    ),
    "tr": word_set(
        """ne nedir nelerdir nasıl neden niçin kim kimdir kaç kaçtır hangi hangisi nerede kadar ve bir bu ile için mi
        mı mu mü en de da arasındaki hakkında var zaman"""
    ),
    "vi": word_set("là gì của và có không nào bao nhiêu những các được trong cho về tại sao như thế ở"),
    # Neighbours of those above, which would otherwise pass for one of them.
    "other": word_set(
        """och är vad hur hva hvad hvor hvordan og av af på er jest jak jakie czy się w z ile co je jaké kolik și este
        care cât din sunt mikä kuinka ja els amb quin quina és az hogy milyen de en"""
    ),
}
