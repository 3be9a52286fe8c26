//! Key files, as Senseval's scorers read them.

use super::Tagged;
use crate::io::Piece;

/// A record's only target is known by the record's id, and any other word by that and its number.
pub fn write(tagged: &Tagged, out: &mut Piece) {
    let (alone, ranked) = (tagged.passage.targets().count() == 1, tagged.ranked());
    for index in (0..tagged.passage.len()).filter(|&index| ranked(index)) {
        let Some((sense, _)) = tagged.token(index).senses().next() else { continue };
        tagged.push_id(out);
        if !alone {
            out.push(".");
            out.push(itoa::Buffer::new().format(index + 1));
        }
        [" ", sense, "\n"].iter().for_each(|part| out.push(part));
    }
}
