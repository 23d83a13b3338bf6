"""Gives a running storefront's products variants, each in that software's own way. variants.py runs it there.

python variant_stock.py GLUE VARIANTS.json
"""

import json
import runpy
import sys
from decimal import Decimal
from pathlib import Path

import common
import django
from django.conf import settings
from django.core.management import call_command


def oscar(sku, variants):
    from oscar.apps.catalogue.models import Product

    parent = Product.objects.get(upc=sku)
    partner = parent.stockrecords.get().partner
    parent.stockrecords.all().delete()
    parent.structure = Product.PARENT
    parent.save()
    for name, price in variants.items():
        child = Product.objects.create(structure=Product.CHILD, parent=parent, title=f"{parent.title} {name}")
        child.stockrecords.create(
            partner=partner, partner_sku=f"{sku}-{name}", price=Decimal(price), price_currency="USD", num_in_stock=9
        )


def cartridge(sku, variants):
    from cartridge.shop.models import ProductVariation

    product = ProductVariation.objects.get(sku=sku).product
    product.variations.all().delete()
    for place, (name, price) in enumerate(variants.items()):
        product.variations.create(
            sku=f"{sku}-{place}", option1=name, unit_price=Decimal(price), num_in_stock=9, default=not place
        )
    product.copy_default_variation()


def shuup(sku, variants):
    from shuup.core import models

    parent, shop, supplier = (
        models.Product.objects.get(sku=sku),
        models.Shop.objects.get(),
        models.Supplier.objects.get(),
    )
    for name, price in variants.items():
        like_parent = {field: getattr(parent, field) for field in ("type", "sales_unit", "tax_class")}
        child = models.Product.objects.create(sku=f"{sku}-{name}", name=f"{parent.name} {name}", **like_parent)
        child.link_to_parent(parent)
        models.ShopProduct.objects.create(shop=shop, product=child, default_price_value=Decimal(price)).suppliers.add(
            supplier
        )
        supplier.adjust_stock(child.pk, 9)


STOCKERS = {
    "oscar": (oscar, "update_index"),
    "cartridge": (cartridge, "check"),
    "shuup": (shuup, "reindex_product_catalog"),
}


def stock(configuration, _load):
    settings.configure(**{key: value for key, value in configuration.items() if key.isupper()})
    django.setup()
    django.utils.translation.activate("en")
    add, reindex = STOCKERS[glue.parent.name]
    for sku, variants in json.loads(Path(sys.argv[2]).read_text()).items():
        add(sku, variants)
    call_command(reindex, verbosity=0)


if __name__ == "__main__":
    glue = Path(sys.argv[1])
    sys.path.insert(0, str(glue.parent))
    common.django_main = stock
    runpy.run_path(str(glue), run_name="__main__")
