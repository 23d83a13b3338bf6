import pytest

from shopbot_scrapy.induction.learner import induce
from tests.induction.pages import page, read

JOBS = [
    ("Night cook", "Harbour Inn", "Lahore"),
    ("Pastry cook", "Alder Foods Ltd", "Karachi"),
    ("Line cook", "Blue Door", "Multan"),
    ("Head cook", "Oske Kitchens", "Karachi"),
]


def board(details, salaries=("",) * 4):
    cards = (
        f"""<li><h2><a href=/job/{n}>{title}</a></h2>{details.format(company=company, town=town, salary=salary)}
        <p>A friendly team wants you to join it, and has done since {1990 + n}.</p><i>{n + 2} days ago</i></li>"""
        for n, ((title, company, town), salary) in enumerate(zip(JOBS, salaries, strict=True))
    )
    return page("cook", f"<ul>{''.join(cards)}</ul>")


def attributes(sample, name):
    return [offer.attributes.get(name) for offer in read(induce([sample], domain="jobs"), sample)]


@pytest.mark.parametrize(
    "details",
    [
        "<p class=salary>{salary}</p>",
        "<div>{company}</div><div>{town}</div><div>{salary}</div>",
        "<ul><li>Full time</li><li>2 years</li><li>{salary}</li></ul>",
        "<p><b>Salary:</b> {salary}</p>",
    ],
    ids=["named", "unnamed", "among tags", "labelled"],
)
@pytest.mark.parametrize(
    "parts",
    [
        ("PKR", "8%d,000 - 95,000", "per month"),
        ("4%d.000 bis 55.000", "€", "pro Jahr"),
        ("$2%d - $31", "an hour"),
        ("9 %d00 - 12 000 zł", "/ miesiąc"),
    ],
    ids=lambda parts: parts[-1],
)
@pytest.mark.parametrize("part", ["{}", "<span class=amount>{}</span>"], ids=["plain", "in parts"])
def test_a_salary_keeps_its_currency_both_ends_and_period(details, parts, part):
    sample = board(details, [" ".join(map(part.format, parts)) % n for n in range(4)])
    assert attributes(sample, "salary") == [" ".join(parts) % n for n in range(4)]


def test_a_posting_with_no_salary_gets_no_other_tag():
    pay = "PKR 80,000 - 85,000 per month"
    tags = [f"<b>{pay}</b><b>Full time</b>", "<b>Full time</b>", f"<b>Nights</b><b>{pay}</b>", "<b>3-5 years</b>"]
    assert attributes(board("<div>{salary}</div>", tags), "salary") == [pay, None, pay, None]


def test_company_and_location_with_no_names_in_the_markup():
    sample = board("<div>{company}</div><div>Full time</div><div>{town}</div>")
    assert attributes(sample, "company") == [company for _, company, _ in JOBS]
    assert attributes(sample, "location") == [town for *_, town in JOBS]
