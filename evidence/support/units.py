"""Units by their many spellings, each with its size, so that 5 km equals 5,000 metres and never 5 miles."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float = 1.0
    zero: float = 0.0


PERCENT = Unit("percent")
_YEAR = 365.25 * 86_400
_CURRENCIES = {
    "dollar": "$,us$,usd,dollar,dollars,us dollars,u.s. dollars,dolares,美元,ドル,米ドル",
    "euro": "€,eur,euro,euros,欧元,ユーロ",
    "pound": "£,gbp,pounds sterling,英镑,ポンド",
    "yen or yuan": "¥,jpy,yen,cny,rmb,yuan,元,円,日元,人民币",  # They share a sign.
    "rupee": "₹,inr,rs,rs.,rupees",
}
_SPELLINGS = {
    PERCENT: "%,percent,per cent,per-cent,pct,prozent,pour cent,por ciento,por cento,per cento,procent,パーセント,"
    "percentage point,percentage points,percentage-point,pp,个百分点,ポイント",
    Unit("percent", 0.01): "basis points,bps,个基点",
    Unit("percent", 10): "成,割",
    **{Unit(currency): spellings for currency, spellings in _CURRENCIES.items()},
    Unit("length", 1e-9): "nm,nanometre,nanometres,nanometer,nanometers,纳米",
    Unit("length", 1e-6): "µm,μm,micron,microns,micrometre,micrometres,micrometer,micrometers,微米",
    Unit("length", 1e-3): "mm,millimetre,millimetres,millimeter,millimeters,毫米",
    Unit("length", 0.01): "cm,centimetre,centimetres,centimeter,centimeters,厘米,センチ",
    Unit("length"): "m,metre,metres,meter,meters,米,メートル",
    Unit("length", 1e3): "km,kilometre,kilometres,kilometer,kilometers,公里,千米,キロメートル",
    Unit("length", 0.0254): "inch,inches,英寸",
    Unit("length", 0.3048): "ft,foot,feet,英尺",
    Unit("length", 1609.344): "mi,mile,miles,英里,マイル",
    Unit("area"): "m²,sq m,square metres,square meters,平方米",
    Unit("area", 0.092903): "sq ft,square feet,square foot,square-foot",
    Unit("area", 4046.856): "acre,acres",
    Unit("area", 1e4): "ha,hectare,hectares,公顷",
    Unit("area", 1e6): "km²,km2,sq km,square kilometres,square kilometers,平方公里",
    Unit("area", 2_589_988): "sq mi,square miles",
    Unit("speed"): "km/h,kph,kilometres per hour,kilometers per hour",
    Unit("speed", 1.609344): "mph,miles per hour,miles an hour",
    Unit("mass", 1e-12): "ng,nanogram,nanograms",
    Unit("mass", 1e-9): "µg,μg,ug,mcg,microgram,micrograms,微克",
    Unit("mass", 1e-6): "mg,milligram,milligrams,毫克",
    Unit("mass", 1e-3): "g,gram,grams,克,グラム",
    Unit("mass"): "kg,kilo,kilos,kilogram,kilograms,公斤,千克,キログラム",
    Unit("mass", 1e3): "ton,tons,tonne,tonnes,metric tons,吨,トン",
    Unit("mass", 0.453592): "lb,lbs",
    Unit("volume", 1e-6): "µl,μl,microlitres,microliters,微升",
    Unit("volume", 1e-3): "ml,millilitres,milliliters,毫升",
    Unit("volume"): "litre,litres,liter,liters,升,リットル",
    Unit("volume", 3.78541): "gallon,gallons",
    Unit("time", 1e-9): "ns,nanosecond,nanoseconds,纳秒",
    Unit("time", 1e-6): "µs,μs,microsecond,microseconds,微秒",
    Unit("time", 1e-3): "ms,millisecond,milliseconds,毫秒",
    Unit("time"): "sec,second,seconds,秒",
    Unit("time", 60): "min,mins,minute,minutes,分钟",
    Unit("time", 3600): "hr,hrs,hour,hours,小时,个小时,時間",
    Unit("time", 86_400): "day,days,天,日間",
    Unit("time", 604_800): "week,weeks,周,週間",
    Unit("time", _YEAR / 12): "month,months,个月,か月,ヶ月",
    Unit("time", _YEAR): "yr,yrs,year,years,年",
    Unit("time", _YEAR * 10): "decade,decades",
    Unit("time", _YEAR * 100): "centuries",
    Unit("temperature"): "°c,° c,℃,degrees celsius,degrees c,摄氏度",
    Unit("temperature", 5 / 9, 32): "°f,° f,℉,degrees fahrenheit,degrees f,华氏度",
    Unit("data", 1e3): "kb,kilobytes",
    Unit("data", 1e6): "mb,megabyte,megabytes",
    Unit("data", 1e9): "gb,gigabyte,gigabytes",
    Unit("data", 1e12): "tb,terabyte,terabytes",
    Unit("power", 1e3): "kw,kilowatt,kilowatts,千瓦",
    Unit("power", 1e6): "mw,megawatt,megawatts,兆瓦",
    Unit("power", 1e9): "gw,gigawatt,gigawatts,吉瓦",
    Unit("power", 1e12): "tw,terawatt,terawatts",
    Unit("energy", 1e3): "kwh,kilowatt-hours,kilowatt hours,kilowattstunden,千瓦时",
    Unit("energy", 1e6): "mwh,megawatt-hours,megawatt hours,兆瓦时",
    Unit("energy", 1e9): "gwh,gigawatt-hours,gigawatt hours,吉瓦时",
    Unit("energy", 1e12): "twh,terawatt-hours,terawatt hours,太瓦时",
}
UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split(",")}
CURRENCY_SIGNS = frozenset(
    spelling for spelling, unit in UNITS.items() if unit.dimension in _CURRENCIES and len(spelling) <= 3
) - {"元", "円", "美元", "欧元", "日元", "英镑"}
