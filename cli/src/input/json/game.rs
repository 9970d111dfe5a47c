//! One JSON object as a game.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    nested::{self, Key},
    syntax_fault,
};
use crate::input::{
    Draft, Entry, Fault, Format, Given, Place, Shape, fault::offset_of, list, no_tree, number,
};

const KEYS: [&str; 7] = ["id", "root", "edges", "n", "x", "y", "moves"];

pub(super) fn read(object: &[u8], start: Place, format: Format) -> Entry {
    let mut id = None;
    let game = match str::from_utf8(object) {
        Ok(json) => Object { json, start }.read(format, &mut id),
        Err(error) => {
            let text = String::from_utf8_lossy(object);
            Err(Fault::within(
                &text,
                start,
                error.valid_up_to(),
                "this is not UTF-8; save the file as UTF-8",
            ))
        }
    };
    Entry { id, line: start.line, game }
}

#[derive(Clone, Copy)]
struct Object<'a> {
    json: &'a str,
    start: Place,
}

impl<'a> Object<'a> {
    /// Sets `id` first, so that a bad game keeps it.
    fn read(self, format: Format, id: &mut Option<String>) -> Result<Draft, Fault> {
        let Fields { values, repeated } = serde_json::from_str(self.json)
            .map_err(|error| syntax_fault(self.json, self.start, &error))?;
        let [label, root, edges, n, x, y, moves] =
            values.map(|raw| raw.filter(|&raw| raw != "null"));
        *id = label.map(|raw| self.id(raw)).transpose()?;
        if let Some((key, raw)) = repeated {
            return Err(self.fault(raw, format!("\"{key}\" is given twice; keep one")));
        }

        let shape = match (root, edges) {
            (Some(_), Some(edges)) => {
                Err(self.fault(edges, "give \"root\" or \"edges\", not both"))
            }
            (Some(root), None) => self.root(root, format),
            (None, Some(edges)) => self.list(edges, list::read_pairs),
            (None, None) => Err(no_tree(self.start, "give it as \"root\" or \"edges\"")),
        }?;
        let number = |raw: Option<&str>| {
            raw.map(|raw| number::read(raw).map_err(|cause| self.fault(raw, cause))).transpose()
        };
        let moves = moves.map(|raw| self.list(raw, list::read_moves)).transpose()?;
        Ok(Draft { shape, given: Given { n: number(n)?, x: number(x)?, y: number(y)?, moves } })
    }

    fn id(self, raw: &'a str) -> Result<String, Fault> {
        match raw.as_bytes().first() {
            Some(b'"') => self.string(raw),
            Some(b'{' | b'[') => Err(self.fault(raw, "\"id\" must be a string or a number")),
            _ => Ok(raw.to_owned()),
        }
    }

    fn root(self, raw: &'a str, format: Format) -> Result<Shape, Fault> {
        match raw.as_bytes().first() {
            Some(b'{') => nested::read(raw, self.place(raw)),
            _ => self.list(raw, |list, start| list::read(list, start, format)),
        }
    }

    /// Reads an array, or a string that holds one.
    fn list<T>(
        self,
        raw: &'a str,
        read: impl Fn(&str, Place) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let place = self.place(raw);
        match raw.as_bytes().first() {
            Some(b'[') => read(raw, place),
            Some(b'"') if !raw.contains('\\') => read(&raw[1..raw.len() - 1], place.after(b"\"")),
            // Past an escape, places in the string are not those in the file.
            Some(b'"') => read(&self.string(raw)?, place).map_err(|fault| Fault { place, ..fault }),
            _ => Err(self.fault(raw, "expected a list, such as [1,2,3]")),
        }
    }

    fn string(self, raw: &'a str) -> Result<String, Fault> {
        serde_json::from_str(raw).map_err(|error| syntax_fault(raw, self.place(raw), &error))
    }

    fn place(self, raw: &str) -> Place {
        self.start.after(&self.json.as_bytes()[..offset_of(raw, self.json)])
    }

    fn fault(self, raw: &str, cause: impl AsRef<str>) -> Fault {
        Fault::in_part(self.json, self.start, raw, cause)
    }
}

/// The text of each of [`KEYS`]. serde skips a raw value in a loop, so it may be of any depth.
#[derive(Default)]
struct Fields<'a> {
    values: [Option<&'a str>; KEYS.len()],
    repeated: Option<(&'static str, &'a str)>,
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a game")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), raw)) = map.next_entry::<_, &RawValue>()? {
            if let Some(index) =
                KEYS.iter().position(|known| key.trim().eq_ignore_ascii_case(known))
                && self.values[index].replace(raw.get()).is_some()
            {
                self.repeated.get_or_insert((KEYS[index], raw.get()));
            }
        }
        Ok(self)
    }
}
