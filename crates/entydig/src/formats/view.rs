//! The view for people: each sentence, and under it its ambiguous words.

use super::Tagged;
use super::record::push_one_line;
use crate::io::Piece;

pub fn write(tagged: &Tagged, out: &mut Piece) {
    let (Tagged { passage, model, .. }, ranked) = (tagged, tagged.ranked());
    for sentence in passage.sentences() {
        let text = passage.span(sentence.start).start..passage.span(sentence.end - 1).end;
        push_one_line(&passage.text()[text], out);
        out.push("\n");
        let mut rows = Vec::new();
        for index in sentence.filter(|&index| ranked(index) && passage.heads_senses(index)) {
            let (token, Some(best)) = (tagged.token(index), passage.senses(index).first()) else {
                continue;
            };
            let ambiguous =
                passage.senses(index).len().max(model.lexicon().senses_of(best.lemma).len()) > 1;
            let classes = Vec::from_iter(token.classes().into_iter().flatten());
            let is_plain = !ambiguous && token.multiword().is_none() && classes.is_empty();
            if is_plain && !passage.tokens[index].target {
                continue;
            }
            let mut about = match (model.profiles.gloss(best.sense), model.descriptor(best.sense)) {
                (Some(gloss), Some(descriptor)) => format!("{gloss} (→ {descriptor})"),
                (None, Some(descriptor)) => format!("→ {descriptor}"),
                (gloss, None) => gloss.unwrap_or_default().to_owned(),
            };
            if token.reasons().next().is_some() {
                about += &format!(" [{}]", Vec::from_iter(token.reasons()).join(", "));
            }
            if !classes.is_empty() {
                about += &format!(" {{{}}}", classes.join(", "));
            }
            let form: String = token.form().chars().filter(|c| !c.is_control()).take(40).collect();
            rows.push((form, model.lexicon().sense_name(best.sense), 100.0 * best.p, about));
        }
        let forms = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or_default();
        let ids = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or_default();
        for (form, id, percent, about) in rows {
            out.push(&format!("  {form:forms$}  {id:ids$}  {percent:3.0}%  "));
            push_one_line(&about, out);
            out.push("\n");
        }
        out.push("\n");
    }
}
