import pytest
from parsel import Selector

from shopbot_scrapy.ways.labels import label_of


@pytest.mark.parametrize(
    ("form", "label"),
    [
        ("<label for=a>Artist:</label><label for=b>Album</label><input name=x id=a>", "Artist"),
        ("<label>Format <select name=x><option>Vinyl</select></label>", "Format"),
        ("<p id=t>Job title</p><hr><input name=x aria-labelledby=t>", "Job title"),
        ("<input name=x aria-label=Author placeholder='e.g. Austen' title=Author>", "Author e.g. Austen"),
        ("Artist <input name=y> Album: <input type=hidden> <input name=x>", "Album"),
        ("<table><tr><td><b>Title</b> *</td><td><!-- box --><input name=x></td></tr></table>", "Title"),
        ("Artist <input name=y><input name=x>", ""),
        ("<input name=x>", ""),
    ],
)
def test_label(form, label):
    [field] = Selector(f"<p>Welcome</p><form>{form}</form>").root.xpath("//*[@name='x']")
    assert label_of(field) == label
