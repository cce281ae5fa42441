mod damaged_replies;
mod transport;
