// Package loopback joins a Linux sandbox's own loopback to this machine's: a TCP port that listens on one side is mirrored on the other.
package loopback
