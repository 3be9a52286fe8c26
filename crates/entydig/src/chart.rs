//! Bar and line charts, as SVG that stands alone.

use std::fmt::Write;

use crate::{Error, Result};

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and four more.
const COLOURS: [&str; 12] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999",
    "#332288", "#882255", "#999933", "#000000",
];
/// More series would share colours.
pub const MAX_SERIES: usize = COLOURS.len();
const MAX_GROUPS: usize = 1000;
const LEFT: f64 = 64.0;
const TOP: f64 = 44.0;
const HEIGHT: f64 = 300.0;
const BAR: f64 = 26.0;
/// About the width of a character.
const LETTER: f64 = 7.0;
const MAX_LABEL: usize = 40;

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    /// One for each group.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug)]
pub struct Chart {
    pub title: String,
    /// That of the values.
    pub unit: String,
    /// The labels along the bottom.
    pub groups: Vec<String>,
    pub series: Vec<Series>,
}

/// Text that XML can hold, cut to `most` characters.
fn label(text: &str, most: usize) -> String {
    let allowed =
        text.chars().filter(|&c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}'));
    let mut kept = String::from_iter(allowed.take(most));
    kept.extend((text.chars().count() > most).then_some('…'));
    quick_xml::escape::escape(kept).into_owned()
}

/// The widest of the labels.
fn width_of<'a>(labels: impl Iterator<Item = &'a String>) -> f64 {
    LETTER * labels.map(|text| text.chars().count().min(MAX_LABEL)).max().unwrap_or(0) as f64
}

/// A round step that covers `top` in at most six.
fn tick_step(top: f64) -> f64 {
    let power = 10f64.powf((top / 6.0).log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    steps.find(|step| 6.0 * step >= top).unwrap_or(10.0 * power)
}

/// Writing to a string cannot fail.
macro_rules! put {
    ($svg:expr, $($format:tt)*) => { _ = writeln!($svg, $($format)*) };
}

impl Chart {
    /// Bars side by side in each group.
    pub fn bars(&self) -> Result<String> {
        let count = self.series.len() as f64;
        let slot = (BAR * (count + 1.0)).max(360.0 / self.groups.len() as f64);
        let middle = |group: usize| LEFT + slot * (group as f64 + 0.5);
        self.draw(slot * self.groups.len() as f64, &middle, |svg, number, series, y| {
            for (group, point) in series.points.iter().enumerate() {
                let x = middle(group) + BAR * (number as f64 + 0.5 - count / 2.0);
                let (left, top, width) = (x - BAR / 2.0 + 1.0, y(point.value), BAR - 2.0);
                let (height, tip) = (y(0.0) - top, self.tip(series, group));
                put!(svg, r#"<rect x="{left:.1}" y="{top:.1}" width="{width}" height="{height:.1}">{tip}</rect>"#);
                let (low, high) = point.interval.map_or((top, top), |i| (y(i.0), y(i.1)));
                put!(svg, r##"<path d="M{x:.1} {low:.1}V{high:.1}" stroke="#222"/>"##);
                let (above, value) = (high - 4.0, point.value);
                let decimals = usize::from(value < 100.0);
                put!(svg, r##"<text x="{x:.1}" y="{above:.1}" font-size="10" text-anchor="middle" fill="#222">{value:.decimals$}</text>"##);
            }
        })
    }

    /// A line for each series. `places` has a rising number for each group, such as its year.
    pub fn lines(&self, places: &[f64]) -> Result<String> {
        let width = (18.0 * places.len() as f64).clamp(480.0, 1200.0);
        let (first, last) = (places.first().unwrap_or(&0.0), places.last().unwrap_or(&0.0));
        let scale = (width - 40.0) / (last - first).max(f64::MIN_POSITIVE * width);
        let middle = |group: usize| LEFT + 20.0 + (places[group] - first) * scale;
        self.draw(width, &middle, |svg, number, series, y| {
            let at = |group: usize| (middle(group), y(series.points[group].value));
            let corners = (0..places.len()).map(at).map(|(x, y)| format!("{x:.1},{y:.1}"));
            let (corners, colour) = (Vec::from_iter(corners).join(" "), COLOURS[number]);
            put!(
                svg,
                r#"<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>"#
            );
            for group in 0..places.len() {
                let ((x, y), tip) = (at(group), self.tip(series, group));
                put!(svg, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3">{tip}</circle>"#);
            }
        })
    }

    /// What a browser shows when the pointer is on a mark.
    fn tip(&self, series: &Series, group: usize) -> String {
        let (name, value) = (&self.groups[group], series.points[group].value);
        let text = format!("{name}, {}: {value:.1} {}", series.name, self.unit);
        format!("<title>{}</title>", label(&text, 200))
    }

    /// The axes and the legend, around what `marks` draws for each series.
    fn draw(
        &self,
        width: f64,
        middle: &dyn Fn(usize) -> f64,
        marks: impl Fn(&mut String, usize, &Series, &dyn Fn(f64) -> f64),
    ) -> Result<String> {
        let (groups, series) = (self.groups.len(), self.series.len());
        if !(1..=MAX_GROUPS).contains(&groups) || series > MAX_SERIES {
            return Err(Error::invalid(format!(
                "a chart takes 1 to {MAX_GROUPS} groups and at most {MAX_SERIES} series, not {groups} and {series}"
            )));
        }
        let points = self.series.iter().flat_map(|series| &series.points);
        let highest = points.map(|p| p.interval.map_or(p.value, |i| i.1)).fold(0.0, f64::max);
        let step = tick_step(if highest > 0.0 { highest } else { 1.0 });
        let ticks = (highest / step).ceil().max(1.0);
        let y = |value: f64| TOP + HEIGHT * (1.0 - value / (step * ticks));
        let (right, bottom, longest) = (LEFT + width, TOP + HEIGHT, width_of(self.groups.iter()));
        let slanted = (1..groups).any(|at| middle(at) - middle(at - 1) < longest + LETTER);
        // Slanted labels reach left of their group.
        let spill = if slanted { (0.72 * longest - middle(0)).max(0.0).ceil() } else { 0.0 };
        let legend = right + 44.0 + width_of(self.series.iter().map(|series| &series.name));
        let whole = spill + legend.max(LEFT + 8.5 * self.title.chars().count().min(100) as f64);
        let depth = bottom + 32.0 + if slanted { 0.72 * longest } else { 0.0 };

        let (mut svg, title, left) = (String::new(), label(&self.title, 100), 0.0 - spill);
        put!(
            svg,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{whole:.0}" height="{depth:.0}" viewBox="{left} 0 {whole:.0} {depth:.0}" font-family="sans-serif" font-size="12" role="img">"#
        );
        put!(
            svg,
            r#"<title>{title}</title><rect x="{left}" width="100%" height="100%" fill="white"/>"#
        );
        put!(svg, r#"<text x="{LEFT}" y="22" font-size="15">{title}</text>"#);
        let (centre, unit) = (TOP + HEIGHT / 2.0, label(&self.unit, MAX_LABEL));
        put!(
            svg,
            r#"<text transform="translate(16 {centre}) rotate(-90)" text-anchor="middle">{unit}</text>"#
        );
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        for value in (0..=ticks as usize).map(|tick| tick as f64 * step) {
            let (y, x) = (y(value), LEFT - 6.0);
            put!(svg, r##"<path d="M{LEFT} {y:.1}H{right:.1}" stroke="#ddd"/>"##);
            put!(
                svg,
                r#"<text x="{x}" y="{y:.1}" dy="4" text-anchor="end">{value:.decimals$}</text>"#
            );
        }
        let (turn, anchor) = if slanted { (-45, "end") } else { (0, "middle") };
        let mut free_from = f64::MIN;
        for (group, name) in self.groups.iter().enumerate() {
            let (x, y, name) = (middle(group), bottom + 18.0, label(name, MAX_LABEL));
            if x >= free_from {
                free_from = x + 16.0;
                put!(
                    svg,
                    r#"<text transform="translate({x:.1} {y}) rotate({turn})" text-anchor="{anchor}">{name}</text>"#
                );
            }
        }
        for (number, (series, colour)) in self.series.iter().zip(COLOURS).enumerate() {
            put!(svg, r#"<g fill="{colour}">"#);
            marks(&mut svg, number, series, &y);
            let (x, y, name) =
                (right + 14.0, TOP + 20.0 * number as f64, label(&series.name, MAX_LABEL));
            put!(
                svg,
                r#"<path d="M{x:.1} {y}h12v12h-12z"/></g><text x="{x:.1}" y="{y}" dx="18" dy="11">{name}</text>"#
            );
        }
        Ok(svg + "</svg>\n")
    }
}
