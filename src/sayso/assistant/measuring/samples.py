"""Made-up tables to draft on and to run on. The two seeds differ, so a draft that fits only its sample is wrong."""

import csv
import datetime as dt
import random
from pathlib import Path

_ROWS = 240
_TABLES = {
    "sales": {
        "OrderID": [f"SO-{number}" for number in range(1000, 1080)],
        "Product": ["Desk lamp", "Floor lamp", "Oak shelf", "Pine shelf", "Stapler", "Kettle", "Whiteboard", "Cable"],
        "Region": ["North", "South", "East", "West", "Central"],
        "Customer": ["Acme", "Birch Ltd", "Corvid", "Dune & Co", "Elmwood", "Fjord", "Gale", ""],
        "Units": range(-5, 120),
        "UnitPrice": [cents / 100 for cents in range(50, 9000, 7)],
        "OrderDate": [str(dt.date(2026, 1, 1) + dt.timedelta(days)) for days in range(120)],
    },
    "staff": {
        "Employee": [f"E{number}" for number in range(100, 160)],
        "Department": ["Finance", "Support", "Logistics", "Design"],
        "Status": ["Approved", "Pending", "Rejected"],
        "Hours": range(1, 60),
        "Rate": [tenths / 10 for tenths in range(120, 900)],
    },
    "销售": {
        "订单号": [f"D{number}" for number in range(1000, 1080)],
        "产品": ["台灯", "落地灯", "书架", "订书机", "水壶", "白板"],
        "地区": ["华北", "华南", "华东", "西南"],
        "销售员": ["甲组", "乙组", "丙组", "丁组", "戊组", ""],
        "数量": range(-5, 120),
        "单价": [cents / 100 for cents in range(50, 9000, 7)],
        "日期": [str(dt.date(2026, 1, 1) + dt.timedelta(days)) for days in range(120)],
    },
}


def rows(table: str, seed: int) -> list[dict[str, object]]:
    chance = random.Random(seed)
    return [{name: chance.choice(list(values)) for name, values in _TABLES[table].items()} for _ in range(_ROWS)]


def write(table: str, seed: int, folder: Path) -> Path:
    path = folder / f"{table}-{seed}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(_TABLES[table]))
        writer.writeheader()
        writer.writerows(rows(table, seed))
    return path
