// Follows cause through the events of CSS animations and transitions, on which carousels and marquees run.
import { OLD, enter, enterAction } from './cause.js';
import { pointAt } from './courier.js';
import { listen } from './natives.js';

export function followAnimations() {
  listen(window, 'animationiteration', (event) => event.isTrusted && enter(OLD));
  for (const type of ['animationend', 'transitionend']) {
    listen(window, type, (event) => {
      if (!event.isTrusted) return;
      // Only the agent knows who restyled the element. It catches the event if old work did.
      if (pointAt(event.target, 'moved')) enter(OLD);
      else enterAction();
    });
  }
}
