//! The receiving side of a released client. It panics on whatever the release would reject or misread.

use std::collections::BTreeMap;

use crate::decoder::*;
use crate::value::assert_same_meaning;

#[derive(Default)]
pub struct Reader {
    pub welcome: Option<Welcome>,
    pub terrain: Option<(u8, Terrain)>,
    /// The newest scene.
    pub tick: Option<u32>,
    pub view: View,
    pub rest: SceneRest,
    pub events: Vec<Event>,
    pub strip: Option<Strip>,
    pub refusal: Option<Refusal>,
    pub was_told_of_restart: bool,
    pub deltas: usize,
    pub beacons: usize,
    pub packed: usize,
    bases: BTreeMap<u32, Vec<u8>>,
}

impl Reader {
    /// Returns the tick of the scene that the message gave, if it gave one.
    pub fn read(&mut self, bytes: &[u8]) -> Option<u32> {
        let message: ToClient = decode(bytes).expect("the release cannot read a message");
        assert_same_meaning(&encode(&message), bytes);
        match message {
            ToClient::Packed(packed) => {
                self.packed += 1;
                let inner = inflate(&packed).unwrap();
                assert!(!matches!(decode(&inner), Ok(ToClient::Packed(_))), "the release unpacks only one layer");
                return self.read(&inner);
            }
            ToClient::Frame(frame) => return self.read_frame(&frame),
            ToClient::Welcome(welcome) => {
                (self.welcome, self.tick, self.bases) = (Some(welcome), None, BTreeMap::new())
            }
            ToClient::Terrain { map, terrain } => self.terrain = Some((map, terrain)),
            ToClient::Events(events) => self.events.extend(events),
            ToClient::Strip(strip) => self.strip = Some(strip),
            ToClient::Restarting {} => self.was_told_of_restart = true,
            ToClient::Refused { refusal, .. } => self.refusal = Some(refusal),
        }
        None
    }

    fn read_frame(&mut self, frame: &Frame) -> Option<u32> {
        self.beacons += usize::from(frame.tick.is_none());
        self.deltas += usize::from(frame.base_age.is_some());
        let (tick, welcome) = (frame.tick?, self.welcome.as_ref().expect("a frame came before the welcome"));
        let base = frame.base_age.map_or(&[][..], |age| &self.bases[&(tick - age)]);
        let bytes = welcome.notation.apply(base, &frame.edits).expect("the edits do not fit their base");
        self.view = decode(&bytes).expect("the release cannot read a view");
        let rest = decode(&bytes).expect("the release cannot read a roster");
        // The caller checks the view by its hash, which is quicker.
        if rest != self.rest {
            assert_same_meaning(&encode(&rest), &bytes);
        }
        assert_eq!(self.terrain.as_ref().map(|(map, _)| *map), Some(self.view.progress.map), "the map was not sent");
        (self.tick, self.rest) = (Some(tick), rest);
        self.bases.insert(tick, bytes);
        self.tick
    }
}
