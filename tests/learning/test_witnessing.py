"""Product pages as the teacher of a shop's list."""

from tests.plumbing import paths
from tests.support import Product, Shop, expected


class MembersPrices(Shop):
    """Only an icon tells the members' price from the one that anyone pays."""

    def card(self, product):
        return (
            f'<li class="product"><h3><a href="/item/{product.id}">{product.title}</a></h3>'
            f'<span class="a"><img src="/i/7.svg">${product.price - 5}</span> '
            f'<span class="b">${product.price}</span></li>'
        )


def test_a_members_price_marked_by_an_icon_is_not_the_price(bot, serve):
    shop = serve(MembersPrices())
    bot.learn(shop)
    assert sum(path.startswith("/item/") for path in paths(shop)) == 3
    assert bot.shop("toaster", check=0).found(shop) == expected("toaster")


class DearerPages(Shop):
    def product_page(self, product):
        return super().product_page(Product(product.id, product.title, product.price + 7))


def test_a_list_that_its_pages_contradict_is_said_to_be_unsure(bot, serve):
    shop = serve(DearerPages())
    learning = bot.learn(shop).stderr
    assert "ShopBot is unsure" in learning and f"shopbot teach {shop.name}" in learning
    assert "unsure" in bot.shopbot("shops").stdout
    assert bot.shopbot("shops", "show", shop.name).stdout.count("\nsample ") == 3
    assert all(offer["unsure"] for offer in bot.shop("toaster", check=0).offers)
