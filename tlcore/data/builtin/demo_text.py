"""Synthetic reviews in four shops, on which transfer helps, and by how much depends on the settings.

A review is a bag of words, few of which say what the buyer thought. Some of those are used in every shop,
though each shop has its own favourites, and the rest in one shop only. Each list starts with its commonest.
"""

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainSet, text_set
from tlcore.features.words import Words

# Identical concepts: a class's words in every shop.
IDENTICAL = {
    "positive": """great excellent love perfect wonderful best recommend happy superb brilliant pleased
    fantastic lovely amazing delighted favourite good outstanding impressed terrific glad enjoy splendid
    satisfied marvellous flawless thrilled fabulous exceptional gem adore ideal worthwhile admirable joy
    treasure winner grateful pleasure faultless""",
    "negative": """bad terrible hate awful poor worst avoid unhappy useless dreadful disappointed
    horrible waste rubbish annoyed regret mediocre appalling frustrated lousy sorry dislike pathetic
    dissatisfied dismal flawed angry atrocious inferior junk loathe hopeless worthless shameful misery
    disaster failure upset letdown faulty""",
}
# Alike concepts: a class's words in one shop only.
ALIKE = {
    "books": {
        "positive": """gripping moving witty vivid insightful original lyrical absorbing thoughtful profound
        riveting eloquent haunting inspiring suspenseful imaginative poignant readable masterful wise""",
        "negative": """boring predictable tedious shallow rambling confusing wordy preachy repetitive trite
        implausible plodding pompous unreadable contrived dreary overlong muddled formulaic misprinted""",
    },
    "clothes": {
        "positive": """comfortable soft flattering warm stylish breathable cosy elegant tailored silky
        snug smart stretchy chic washable airy graceful roomy fashionable waterproof""",
        "negative": """itchy shrank baggy faded tight torn frayed scratchy shapeless creased
        sweaty threadbare frumpy unravelled stiff lopsided sagging pinching bobbly crumpled""",
    },
    "groceries": {
        "positive": """delicious fresh tasty crunchy juicy fragrant ripe creamy tender wholesome
        flavourful zesty succulent nourishing aromatic hearty buttery refreshing crusty moreish""",
        "negative": """stale bland soggy mouldy bitter rotten greasy tasteless rancid watery
        bruised expired burnt gristly slimy inedible wilted curdled sickly lumpy""",
    },
    "electronics": {
        "positive": """fast reliable crisp responsive powerful intuitive quiet portable bright seamless
        efficient accurate stable compatible sleek lightweight rechargeable versatile precise durable""",
        "negative": """slow crashes noisy overheats laggy freezes blurry buggy drains disconnects
        flickers unresponsive glitchy crackles dim bulky obsolete reboots buzzing pixelated""",
    },
}
SIDE_TOPICS = (  # which say nothing of the class
    """delivery parcel arrived courier box shipping posted tracking doorstep driver van packaging
    dispatched envelope address warehouse signature depot cardboard postage""",
    """price paid sale cost money discount voucher pounds budget offer card receipt
    coupon checkout cash spent tax invoice instalment total""",
    """gift birthday sister husband daughter mother friend wife son father wedding brother
    grandma uncle anniversary cousin neighbour niece aunt colleague""",
    """website online account search page basket photo app login email browse listing
    click password catalogue newsletter menu filter link wishlist""",
    """holiday trip train weekend travel summer suitcase hotel flight camping beach car
    airport abroad journey winter ferry luggage station tent""",
    """home kitchen shelf room table house office cupboard desk bedroom drawer flat
    upstairs garden hallway sofa garage window attic corner""",
)
FILLER = """bought one time just also got really item ordered first use day product week new still thing now
another came second month year looked tried needed wanted found thought took made last usually since again
brand size kind version shop review today before after maybe quite around later said seems"""
PER_SHOP = 200
LENGTH = 40  # words, of the median review
SHARES = np.array([0.04, 0.1, 0.3, 0.56])  # on average: identical, alike, a side topic and filler
EVENNESS = 40  # the higher, the closer each review's shares are to those


def make_reviews(*, seed: int = 0) -> DomainSet:
    random = np.random.default_rng(seed)
    rows = []
    for shop, alike in ALIKE.items():
        favourites = {label: random.permutation(words.split()).tolist() for label, words in IDENTICAL.items()}
        for label in list(IDENTICAL) * (PER_SHOP // 2):
            side_topic = random.choice(SIDE_TOPICS)
            concepts = [favourites[label], alike[label].split(), side_topic.split(), FILLER.split()]
            shares = random.dirichlet(EVENNESS * SHARES)
            chances = [share * _zipf(len(words)) for share, words in zip(shares, concepts, strict=True)]
            length = round(LENGTH * random.lognormal(sigma=0.4))
            words = random.choice(np.concatenate(concepts), length, p=np.concatenate(chances))
            rows.append((shop, label, " ".join(words)))
    reviews = pd.DataFrame(rows, columns=["domain", "label", "text"])
    return text_set("Synthetic reviews", reviews, Words(min_documents=1), synthetic=True)


def _zipf(count: int) -> np.ndarray:
    """Give each rank's chance by Zipf's law: the second word is half as common as the first."""
    weights = 1 / np.arange(1, count + 1)
    return weights / weights.sum()


def planted_concept(word: str) -> str:
    """Name the concept that a word was planted in."""
    concepts = {f"identical: {label}": words for label, words in IDENTICAL.items()}
    concepts |= {f"alike: {label}, {shop}": ALIKE[shop][label] for shop in ALIKE for label in IDENTICAL}
    concepts["side topic"] = " ".join(SIDE_TOPICS)
    return next((name for name, words in concepts.items() if word in words.split()), "filler")
