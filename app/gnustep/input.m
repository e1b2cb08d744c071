// Carbon's hotkeys as X11 grabs, and CoreGraphics' idle time from the X server.
#import "compat.h"
#include <time.h>
#include <unistd.h>
#define BOOL XBOOL
#include <X11/XKBlib.h>
#include <X11/keysym.h>
#include <X11/extensions/scrnsaver.h>
#undef BOOL

typedef struct { uint32_t signature, number; } HotKeyID;
typedef struct Grab { int code; unsigned modifiers; HotKeyID id; struct Grab *next; } Grab;
typedef struct { HotKeyID id; double time; } Press;

static int32_t (*handler)(void *, void *, void *);
static Grab *grabs;
static int down; // the key that is held, whose repeats Carbon would not send

static Display *display(void) {
  static Display *own;
  if (!own && (own = XOpenDisplay(NULL))) XkbSetDetectableAutoRepeat(own, True, NULL);
  return own;
}

double GetCurrentEventTime(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

double GetEventTime(void *event) { return ((Press *)event)->time; }
void *GetEventDispatcherTarget(void) { return &handler; }

int32_t GetEventParameter(void *event, uint32_t name, uint32_t kind, uint32_t *outKind, unsigned long size, unsigned long *outSize, void *out) {
  if (name != '----' || kind != 'hkid' || size != sizeof(HotKeyID)) return -9870;
  *(HotKeyID *)out = ((Press *)event)->id;
  return 0;
}

@interface HotKeys : NSObject
@end

@implementation HotKeys
- (void)receivedEvent:(void *)data type:(RunLoopEventType)type extra:(void *)extra forMode:(NSString *)mode {
  while (XPending(display())) {
    XEvent event;
    XNextEvent(display(), &event);
    if (event.type == KeyRelease) down = 0;
    if (event.type != KeyPress || event.xkey.keycode == down) continue;
    down = event.xkey.keycode;
    // A local server's clock is this one's, in milliseconds that wrap.
    double now = GetCurrentEventTime(), age = (int32_t)((uint32_t)(uint64_t)(now * 1000) - (uint32_t)event.xkey.time) / 1000.0;
    for (Grab *grab = grabs; grab; grab = grab->next) {
      if (grab->code != event.xkey.keycode || grab->modifiers != (event.xkey.state & ~(LockMask | Mod2Mask))) continue;
      handler(NULL, &(Press){grab->id, now - age}, NULL);
      break;
    }
  }
}
@end

// As on a Mac, nothing arrives while a menu is open.
int32_t InstallEventHandler(void *target, void *callback, unsigned long count, const uint32_t *types, void *data, void **out) {
  if (target != &handler || count != 1 || types[0] != 'keyb' || types[1] != 5) return -50;
  handler = callback;
  [[NSRunLoop currentRunLoop] addEvent:(void *)(intptr_t)ConnectionNumber(display()) type:ET_RDESC watcher:[HotKeys new] forMode:NSDefaultRunLoopMode];
  return 0;
}

static KeySym symbolAt(uint32_t code) {
  static const char keys[] = "asdfhgzxcv_bqweryt123465=97-80]ou[ip_lj'k;\\,/nm._ ";
  static const KeySym arrows[] = {XK_Left, XK_Right, XK_Down, XK_Up};
  if (code == 0x24) return XK_Return;
  if (code == 0x30) return XK_Tab;
  if (code >= 0x7b && code <= 0x7e) return arrows[code - 0x7b];
  return code < sizeof keys - 1 ? keys[code] : NoSymbol;
}

static int refused;
static int noteRefusal(Display *display, XErrorEvent *error) { return refused = 1; }
static const unsigned locks[] = {0, LockMask, Mod2Mask, LockMask | Mod2Mask};

int32_t UnregisterEventHotKey(void *key) {
  Grab *grab = key;
  for (int i = 0; i < 4; i++) XUngrabKey(display(), grab->code, grab->modifiers | locks[i], DefaultRootWindow(display()));
  XFlush(display());
  record(@"released hotkey");
  for (Grab **link = &grabs; *link; link = &(*link)->next)
    if (*link == grab) { *link = grab->next; break; }
  free(grab);
  return 0;
}

int32_t RegisterEventHotKey(uint32_t code, uint32_t modifiers, HotKeyID id, void *target, uint32_t options, void **out) {
  const int32_t exists = -9878;
  unsigned held = (modifiers & 0x100 ? Mod4Mask : 0) | (modifiers & 0x200 ? ShiftMask : 0) | (modifiers & 0x800 ? Mod1Mask : 0) | (modifiers & 0x1000 ? ControlMask : 0);
  Grab wanted = {XKeysymToKeycode(display(), symbolAt(code)), held, id, grabs};
  if (!wanted.code || !handler) return -50;
  for (Grab *grab = grabs; grab; grab = grab->next)
    if (grab->code == wanted.code && grab->modifiers == held) return exists;
  refused = 0;
  XErrorHandler before = XSetErrorHandler(noteRefusal);
  for (int i = 0; i < 4; i++) XGrabKey(display(), wanted.code, held | locks[i], DefaultRootWindow(display()), False, GrabModeAsync, GrabModeAsync);
  XSync(display(), False);
  XSetErrorHandler(before);
  if (refused) return exists;
  *out = grabs = memcpy(malloc(sizeof wanted), &wanted, sizeof wanted);
  record(@"held hotkey");
  return 0;
}

double CGEventSourceSecondsSinceLastEventType(int32_t state, uint32_t kind) {
  XScreenSaverInfo info = {0};
  XScreenSaverQueryInfo(display(), DefaultRootWindow(display()), &info);
  return info.idle / 1000.0;
}

// The screen is locked while the file $COCOA_LOCKED exists.
void *CGSessionCopyCurrentDictionary(void) {
  const char *mark = getenv("COCOA_LOCKED");
  return [(mark && !access(mark, F_OK) ? @{@"CGSSessionScreenIsLocked" : @1} : @{}) retain];
}
