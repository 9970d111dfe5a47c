//! Requests in JSON, read by us and by prost-reflect, which follows protobuf's specification.
//!
//! What it accepts we must accept too, as the same request, but for what we mean to refuse. Few random
//! bytes are JSON, so each input also steers a writer of requests.
#![no_main]

// The conversion is private to the server, so it is compiled in here.
#[allow(dead_code, unused_imports)]
#[path = "../../src/wire/mod.rs"]
mod wire;

use std::{collections::HashSet, slice, sync::LazyLock};

use json_event_parser::{JsonEvent, SliceJsonParser};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MessageDescriptor};
use prost_types::value::Kind as Item;
use treecolor_proto::{
    DESCRIPTORS,
    v1::{LevelOrder, SolveRequest, Tree, TreeNode, tree::Form},
};

static REQUEST: LazyLock<MessageDescriptor> = LazyLock::new(|| {
    let pool = DescriptorPool::decode(DESCRIPTORS).unwrap();
    pool.get_message_by_name("treecolor.v1.SolveRequest").unwrap()
});

/// Words of the refusals that are meant, beside a repeated key: a second tree, and a null in a list.
const MEANT: [&str; 2] = ["are given; keep one", "] is null"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    compare(input);
    compare(Writer { choices: input.iter() }.message(&REQUEST).as_bytes());
});

fn compare(json: &[u8]) {
    let ours = wire::json::read_request(json);
    let Some(theirs) = read_by_the_specification(json).and_then(as_we_encode_it) else { return };
    let json = String::from_utf8_lossy(json);
    if has_repeated_key(&json) {
        assert!(ours.is_err(), "{json} is accepted");
        return;
    }
    match ours {
        Ok(ours) => assert_eq!(SolveRequest::decode(&*ours.protobuf).unwrap(), theirs, "{json}"),
        Err(refusal) => {
            let is_meant = MEANT.iter().any(|words| refusal.message.contains(words));
            assert!(is_meant, "{json} is refused: {refusal}");
        }
    }
}

/// A key in camel case is the same as that key in snake case.
fn has_repeated_key(json: &str) -> bool {
    let mut open_objects = Vec::new();
    for event in SliceJsonParser::new(json.as_bytes()) {
        match event.unwrap() {
            JsonEvent::StartObject => open_objects.push(HashSet::new()),
            JsonEvent::EndObject => _ = open_objects.pop(),
            JsonEvent::ObjectKey(key) => {
                let key = key.to_lowercase().replace('_', "");
                if !open_objects.last_mut().unwrap().insert(key) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

/// Returns `None` for a deep tree too, on which prost gives up before we do.
fn read_by_the_specification(json: &[u8]) -> Option<SolveRequest> {
    let mut deserializer = serde_json::Deserializer::from_slice(json);
    let request = DynamicMessage::deserialize(REQUEST.clone(), &mut deserializer).ok()?;
    deserializer.end().ok()?;
    request.transcode_to().ok()
}

/// Packs `root` as we do. Returns `None` for a tree that the server would reject as malformed over gRPC.
fn as_we_encode_it(mut request: SolveRequest) -> Option<SolveRequest> {
    let form = request.tree.take().and_then(|tree| tree.form);
    let form = match (form, request.root.take()) {
        (Some(_), Some(_)) => return None,
        (Some(Form::Root(root)), None) if lacks_a_value(&root) => return None,
        (form, None) => form,
        (None, Some(list)) => {
            let slots = list.values.into_iter().map(|item| slot(item.kind?));
            let values = slots.chain([Some(-1)]).collect::<Option<_>>()?;
            Some(Form::LevelOrder(LevelOrder { values }))
        }
    };
    request.tree = form.map(|form| Tree { form: Some(form) });
    Some(request)
}

fn lacks_a_value(node: &TreeNode) -> bool {
    node.val.is_none() || node.left.iter().chain(&node.right).any(|child| lacks_a_value(child))
}

fn slot(item: Item) -> Option<i32> {
    match item {
        Item::NullValue(_) => Some(-1),
        Item::NumberValue(number) if number >= 0.0 && f64::from(number as i32) == number => {
            Some(number as i32)
        }
        _ => None,
    }
}

/// Writes JSON that mostly follows the schema. The fuzzer's bytes make each choice.
struct Writer<'a> {
    choices: slice::Iter<'a, u8>,
}

const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "-1",
    "-0",
    "2.0",
    "2e0",
    "20E-1",
    r#""2""#,
    r#""-2""#,
    r#""+2""#,
    r#""2e0""#,
    r#""\u0032""#,
    "2147483647",
    "-2147483648",
    "2147483648",
    "2.5",
    "null",
];
const STRINGS: &[&str] = &[r#""""#, r#""[1,2]""#, r#""é\n\ud83c\udf33""#];
const FLAGS: &[&str] = &["true", "false"];
const STRAYS: &[&str] = &["null", "null", "null", "[]", "{}", "[1]", "1", "true", r#""true""#];

impl Writer<'_> {
    /// A number below `bound`. Once the bytes have run out it is 0, which ends every object and list.
    fn below(&mut self, bound: usize) -> usize {
        self.choices.next().map_or(0, |&byte| usize::from(byte) % bound)
    }

    fn one_of(&mut self, texts: &[&str]) -> String {
        texts[self.below(texts.len())].to_owned()
    }

    fn message(&mut self, message: &MessageDescriptor) -> String {
        let fields: Vec<_> = message.fields().collect();
        let mut entries = Vec::new();
        for _ in 0..self.below(4) {
            let field = &fields[self.below(fields.len())];
            let key = self.one_of(&[field.name(), field.json_name()]);
            entries.push(format!("\"{key}\":{}", self.value(field)));
        }
        format!("{{{}}}", entries.join(","))
    }

    fn value(&mut self, field: &FieldDescriptor) -> String {
        if self.below(8) == 7 {
            return self.one_of(STRAYS);
        }
        match field.kind() {
            Kind::Message(message) if message.name() == "ListValue" => self.numbers(),
            Kind::Message(message) => self.message(&message),
            Kind::String => self.one_of(STRINGS),
            Kind::Bool => self.one_of(FLAGS),
            _ if field.is_list() => self.numbers(),
            _ => self.one_of(NUMBERS),
        }
    }

    fn numbers(&mut self) -> String {
        let numbers: Vec<_> = (0..self.below(5)).map(|_| self.one_of(NUMBERS)).collect();
        format!("[{}]", numbers.join(","))
    }
}
