// Recording stand-ins for what lies outside the app's windows: its bundle, notifications, login items and App Nap.
// They show what is sent, and nothing of permission or delivery.
//
// $COCOA_BUNDLE is the bundle's path; without it the program is a bare one. $COCOA_LOGIN names a file that holds the login
// item's status. Creating the file that $COCOA_REOPEN names opens the app again; with ".quit" added, it logs out.
#include <unistd.h>
#import "compat.h"

static NSString *variable(const char *name) { return getenv(name) ? [NSString stringWithUTF8String:getenv(name)] : nil; }

void record(NSString *format, ...) {
  FILE *file = getenv("COCOA_RECORD") ? fopen(getenv("COCOA_RECORD"), "a") : NULL;
  if (!file) return;
  va_list arguments;
  va_start(arguments, format);
  fprintf(file, "%s\n", [[[[NSString alloc] initWithFormat:format arguments:arguments] autorelease] UTF8String]);
  va_end(arguments);
  fclose(file);
}

// A class of a framework that has not been loaded does not exist on macOS, and these two need a bundle.
static NSMutableSet *loaded;
static void require(NSString *framework) {
  if (![loaded containsObject:framework]) compat_unsupported("a class of a framework that was not loaded");
  if (!getenv("COCOA_BUNDLE")) compat_unsupported("this framework, outside a bundle,");
}

@interface SystemFramework : NSObject
@end

@implementation SystemFramework
STORED(NSString *, name, setName)
- (BOOL)load {
  [loaded addObject:[self name]];
  return YES;
}
@end

static id (*bundleWithPath)(id, SEL, NSString *);
static id frameworkOrBundle(id self, SEL sel, NSString *path) {
  if (![path hasPrefix:@"/System/Library/Frameworks/"]) return bundleWithPath(self, sel, path);
  SystemFramework *framework = [[SystemFramework new] autorelease];
  [framework setName:[path lastPathComponent]];
  return framework;
}

static id (*identifier)(id, SEL), (*bundlePath)(id, SEL);
static id mainIdentifier(id self, SEL sel) {
  if (self != [NSBundle mainBundle]) return identifier(self, sel);
  return getenv("COCOA_BUNDLE") ? @"app.bezel" : nil;
}
static id mainPath(id self, SEL sel) { return (self == [NSBundle mainBundle] ? variable("COCOA_BUNDLE") : nil) ?: bundlePath(self, sel); }

@interface UNMutableNotificationContent : NSObject
@end

@implementation UNMutableNotificationContent
STORED(NSString *, title, setTitle)
STORED(NSString *, body, setBody)
@end

@interface UNNotificationRequest : NSObject
@end

@implementation UNNotificationRequest
STORED(UNMutableNotificationContent *, content, setContent)
+ (id)requestWithIdentifier:(NSString *)identifier content:(UNMutableNotificationContent *)content trigger:(id)trigger {
  UNNotificationRequest *request = [[self new] autorelease];
  [request setContent:content];
  return request;
}
@end

@interface UNUserNotificationCenter : NSObject
@end

@implementation UNUserNotificationCenter
static BOOL authorized;
+ (id)currentNotificationCenter {
  require(@"UserNotifications.framework");
  return [[self new] autorelease];
}
- (void)requestAuthorizationWithOptions:(NSUInteger)options completionHandler:(void (^)(BOOL, NSError *))handler {
  const NSUInteger alerts = 4;
  authorized = (options & alerts) != 0;
  handler(authorized, nil);
}
- (void)addNotificationRequest:(UNNotificationRequest *)request withCompletionHandler:(void (^)(NSError *))handler {
  if (authorized) record(@"notification %@: %@", [[request content] title], [[request content] body]);
}
@end

@interface SMAppService : NSObject
@end

// A status of 2 is one that the user turned off in System Settings, and 3 an app that macOS refuses.
@implementation SMAppService
+ (id)mainAppService {
  require(@"ServiceManagement.framework");
  return [[self new] autorelease];
}
+ (void)openSystemSettingsLoginItems { record(@"opened Login Items"); }
- (NSInteger)status { return [[NSString stringWithContentsOfFile:variable("COCOA_LOGIN") ?: @""] integerValue]; }
- (BOOL)change:(BOOL)possible to:(NSString *)status error:(NSError **)error {
  if (possible) return [status writeToFile:variable("COCOA_LOGIN") atomically:YES];
  *error = [NSError errorWithDomain:@"SMAppServiceErrorDomain" code:1 userInfo:@{NSLocalizedDescriptionKey : @"Operation not permitted"}];
  return NO;
}
- (BOOL)registerAndReturnError:(NSError **)error { return [self change:[self status] < 2 to:@"1" error:error]; }
- (BOOL)unregisterAndReturnError:(NSError **)error { return [self change:[self status] % 3 != 0 to:@"0" error:error]; }
@end

// An activity ends when its token is freed.
@interface Activity : NSObject
@end

@implementation Activity
- (void)dealloc {
  record(@"activity ended");
  [super dealloc];
}
@end

@implementation NSProcessInfo (System)
- (id)beginActivityWithOptions:(uint64_t)options reason:(NSString *)reason {
  record(@"activity %llx", (unsigned long long)options);
  return [[Activity new] autorelease];
}
@end

// From macOS 14 on, only this is sure to bring a window of an inactive app forward.
static void (*orderFront)(id, SEL);
static void recordedOrderFront(NSWindow *self, SEL sel) {
  record(@"in front: %@", [self accessibilityIdentifier]);
  orderFront(self, sel);
}

@interface Reopener : NSObject
@end

@implementation Reopener
+ (void)look:(NSTimer *)timer {
  if (unlink(getenv("COCOA_REOPEN")) == 0) [[NSApp delegate] applicationShouldHandleReopen:NSApp hasVisibleWindows:NO];
  if (unlink([[variable("COCOA_REOPEN") stringByAppendingString:@".quit"] UTF8String]) == 0) [NSApp terminate:nil];
}
@end

void setUpSystem(void) {
  loaded = [NSMutableSet new];
  bundleWithPath = (void *)replaceMethod(object_getClass([NSBundle class]), @selector(bundleWithPath:), frameworkOrBundle);
  identifier = (void *)replaceMethod([NSBundle class], @selector(bundleIdentifier), mainIdentifier);
  bundlePath = (void *)replaceMethod([NSBundle class], @selector(bundlePath), mainPath);
  orderFront = (void *)replaceMethod([NSWindow class], @selector(orderFrontRegardless), recordedOrderFront);
  if (getenv("COCOA_REOPEN")) [NSTimer scheduledTimerWithTimeInterval:.05 target:[Reopener class] selector:@selector(look:) userInfo:nil repeats:YES];
}
