// Follows cause through the events of CSS animations and transitions, on which carousels and marquees run.
import { dispatchAt } from './bridge.js';
import { OLD, enter, enterAction } from './cause.js';
import { listen } from './natives.js';

export function followAnimations() {
  listen(window, 'animationiteration', (event) => event.isTrusted && enter(OLD));
  for (const type of ['animationend', 'transitionend']) {
    listen(window, type, (event) => {
      if (!event.isTrusted) return;
      // Only the injected script knows who restyled the element. It cancels the event if old work did.
      if (dispatchAt(event.target, 'moved')) enter(OLD);
      else enterAction();
    });
  }
}
