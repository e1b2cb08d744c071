//go:build darwin || gnustep

// Package input is the keyboard and the pointer outside Bezel's windows: global hotkeys, how long the user has been idle, and the screen's lock.
// None needs a permission. All of it belongs on the main thread.
package input

/*
#cgo LDFLAGS: -framework Carbon -framework CoreGraphics
#include <stdint.h>

// As in Carbon's and CoreGraphics' headers, which the GNUstep shim lacks.
typedef struct { uint32_t signature, number; } HotKeyID;
int32_t RegisterEventHotKey(uint32_t code, uint32_t modifiers, HotKeyID id, void *target, uint32_t options, void **out);
int32_t UnregisterEventHotKey(void *key);
int32_t InstallEventHandler(void *target, void *handler, unsigned long count, const uint32_t *types, void *data, void **out);
int32_t GetEventParameter(void *event, uint32_t name, uint32_t kind, uint32_t *outKind, unsigned long size, unsigned long *outSize, void *out);
void *GetEventDispatcherTarget(void);
double GetEventTime(void *event);
double GetCurrentEventTime(void);
double CGEventSourceSecondsSinceLastEventType(int32_t state, uint32_t kind);
void *CGSessionCopyCurrentDictionary(void);

int32_t bezelHotKeyPressed(void *next, void *event, void *data);
*/
import "C"

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"bezel/internal/hotkey"
)

// Carbon's four-letter codes.
const (
	keyboardClass = 0x6b657962 // keyb
	directObject  = 0x2d2d2d2d // ----
	hotKeyID      = 0x686b6964 // hkid
	signature     = 0x427a656c // Bzel
	hotKeyPressed = 5
)

// stale is the age past which a press does nothing. Those made while a menu is open arrive when it closes, and were not meant for what shows then.
const stale = 250 * time.Millisecond

var (
	actions    = map[uint32]func(pressed time.Time){}
	lastNumber uint32
)

var install = sync.OnceValue(func() C.int32_t {
	kinds := [2]C.uint32_t{keyboardClass, hotKeyPressed}
	return C.InstallEventHandler(C.GetEventDispatcherTarget(), C.bezelHotKeyPressed, 1, &kinds[0], nil, nil)
})

// Hold takes a key from all other apps, until release is called.
func Hold(key hotkey.Key, act func(pressed time.Time)) (release func(), err error) {
	lastNumber++
	number, status := lastNumber, install()
	var held unsafe.Pointer
	if status == 0 {
		id := C.HotKeyID{signature: signature, number: C.uint32_t(number)}
		status = C.RegisterEventHotKey(C.uint32_t(key.Code), C.uint32_t(key.Modifiers), id, C.GetEventDispatcherTarget(), 0, &held) //nolint:gocritic // in cgo's own code
	}
	if status != 0 {
		return nil, fmt.Errorf("the hotkey %s cannot be had; another app may hold it (error %d)", key, status)
	}
	actions[number] = act
	return func() {
		delete(actions, number)
		C.UnregisterEventHotKey(held)
	}, nil
}

//export bezelHotKeyPressed
func bezelHotKeyPressed(next, event, data unsafe.Pointer) C.int32_t { // cgo wants every parameter named
	var id C.HotKeyID
	status := C.GetEventParameter(event, directObject, hotKeyID, nil, C.ulong(unsafe.Sizeof(id)), nil, unsafe.Pointer(&id)) //nolint:gocritic // in cgo's own code
	age := seconds(C.GetCurrentEventTime() - C.GetEventTime(event))
	if act := actions[uint32(id.number)]; status == 0 && act != nil && age < stale {
		act(time.Now().Add(-age))
	}
	return 0
}

// Idle returns the time since the last key or movement of the pointer, anywhere.
func Idle() time.Duration {
	const wholeSession, anyInput = 0, 0xffffffff
	return seconds(C.CGEventSourceSecondsSinceLastEventType(wholeSession, anyInput))
}

// Session returns the login session's dictionary, which the caller must release. It is nil where there is none.
func Session() unsafe.Pointer { return C.CGSessionCopyCurrentDictionary() }

func seconds(count C.double) time.Duration {
	return time.Duration(float64(count) * float64(time.Second))
}
