//! The items that a level-order list can be made of.

/// An item of a level-order list: an `Option<i32>`, or an `i32` with -1 for a missing child.
pub trait Slot: sealed::Slot {}

impl<T: sealed::Slot> Slot for T {}

pub(super) mod sealed {
    pub trait Slot: Copy {
        /// The item as it is sent: the value of a node, or -1 for a missing child.
        fn packed(self) -> i32;

        /// Whether this is a node with the value -1, which would be taken for a missing child.
        fn is_node_minus_one(self) -> bool {
            false
        }
    }

    impl Slot for i32 {
        #[inline]
        fn packed(self) -> i32 {
            self
        }
    }

    impl Slot for Option<i32> {
        #[inline]
        fn packed(self) -> i32 {
            self.unwrap_or(-1)
        }

        #[inline]
        fn is_node_minus_one(self) -> bool {
            self == Some(-1)
        }
    }

    impl<T: Slot> Slot for &T {
        fn packed(self) -> i32 {
            (*self).packed()
        }

        fn is_node_minus_one(self) -> bool {
            (*self).is_node_minus_one()
        }
    }
}
