//! The CDP commands that surehand sends, with the parameters that it uses. A test holds them to the browser's protocol.
//!
//! A crate with the whole protocol would add a fifth to the time of an install from source.

pub(crate) mod browser {
    use crate::driver::cdp::{choices, commands, objects};

    commands! {
        "Browser.close" => Close();
        "Browser.getVersion" => GetVersion();
        "Browser.setDownloadBehavior" => SetDownloadBehavior(behavior: DownloadBehavior) {
            download_path: String,
            events_enabled: bool,
        };
        "Browser.setPermission" => SetPermission(permission: PermissionDescriptor, setting: PermissionSetting);
    }
    objects!(PermissionDescriptor(name: String););
    choices! {
        DownloadBehavior in "camelCase": AllowAndName;
        PermissionSetting in "camelCase": Granted | Prompt;
    }
}

pub(crate) mod dom {
    use crate::driver::cdp::commands;

    commands! {
        "DOM.getFrameOwner" => GetFrameOwner(frame_id: String);
        "DOM.resolveNode" => ResolveNode() { backend_node_id: i64, execution_context_id: i64 };
        "DOM.setFileInputFiles" => SetFileInputFiles(files: Vec<String>) { object_id: String };
    }
}

pub(crate) mod emulation {
    use crate::driver::cdp::{choices, commands, objects};

    commands! {
        "Emulation.clearDeviceMetricsOverride" => ClearDeviceMetricsOverride();
        "Emulation.clearGeolocationOverride" => ClearGeolocationOverride();
        "Emulation.setDeviceMetricsOverride" =>
            SetDeviceMetricsOverride(width: i64, height: i64, device_scale_factor: f64, mobile: bool) {
                screen_width: i64,
                screen_height: i64,
                screen_orientation: ScreenOrientation,
            };
        "Emulation.setEmulatedMedia" => SetEmulatedMedia(features: Vec<MediaFeature>);
        "Emulation.setFocusEmulationEnabled" => SetFocusEmulationEnabled(enabled: bool);
        "Emulation.setGeolocationOverride" => SetGeolocationOverride(latitude: f64, longitude: f64, accuracy: f64);
        "Emulation.setLocaleOverride" => SetLocaleOverride() { locale: String };
        "Emulation.setScrollbarsHidden" => SetScrollbarsHidden(hidden: bool);
        "Emulation.setTimezoneOverride" => SetTimezoneOverride(timezone_id: String);
        "Emulation.setTouchEmulationEnabled" => SetTouchEmulationEnabled(enabled: bool) { max_touch_points: i64 };
        "Emulation.setUserAgentOverride" => SetUserAgentOverride(user_agent: String) { accept_language: String };
    }
    objects! {
        MediaFeature(name: String, value: String);
        ScreenOrientation(r#type: Orientation, angle: i64);
    }
    choices!(Orientation in "camelCase": LandscapePrimary | PortraitPrimary;);
}

pub(crate) mod extensions {
    crate::driver::cdp::commands!("Extensions.loadUnpacked" => LoadUnpacked(path: String););
}

pub(crate) mod fetch {
    use serde_json::Value;

    use crate::driver::cdp::{choices, commands, objects};

    commands! {
        "Fetch.continueRequest" => ContinueRequest(request_id: String) { headers: Vec<HeaderEntry> };
        "Fetch.continueWithAuth" => ContinueWithAuth(request_id: String, auth_challenge_response: AuthChallengeResponse);
        "Fetch.disable" => Disable();
        "Fetch.enable" => Enable() { patterns: Vec<Value>, handle_auth_requests: bool };
        "Fetch.failRequest" => FailRequest(request_id: String, error_reason: ErrorReason);
        "Fetch.fulfillRequest" => FulfillRequest(request_id: String, response_code: i64) {
            response_headers: Vec<HeaderEntry>,
            /// In base64.
            body: String,
            response_phrase: String,
        };
    }
    objects! {
        AuthChallengeResponse(response: AuthChoice) { username: String, password: String };
        HeaderEntry(name: String, value: String);
    }
    choices! {
        AuthChoice in "PascalCase": CancelAuth | ProvideCredentials;
        ErrorReason in "PascalCase": Aborted | BlockedByClient;
    }
}

pub(crate) mod input {
    use serde_json::Value;

    use crate::driver::cdp::{choices, commands, objects};

    commands! {
        "Input.cancelDragging" => CancelDragging();
        "Input.dispatchDragEvent" => DispatchDragEvent(r#type: DragEventType, x: f64, y: f64, data: Value) {
            modifiers: i64,
        };
        "Input.dispatchKeyEvent" => #[derive(Clone, serde::Deserialize)] DispatchKeyEvent(r#type: KeyEventType) {
            modifiers: i64,
            key: String,
            code: String,
            windows_virtual_key_code: i64,
            text: String,
            unmodified_text: String,
            commands: Vec<String>,
        };
        "Input.dispatchMouseEvent" => DispatchMouseEvent(r#type: MouseEventType, x: f64, y: f64) {
            modifiers: i64,
            button: MouseButton,
            buttons: i64,
            click_count: i64,
            delta_x: f64,
            delta_y: f64,
            twist: i64,
        };
        "Input.dispatchTouchEvent" => DispatchTouchEvent(r#type: TouchEventType, touch_points: Vec<TouchPoint>);
        "Input.insertText" => InsertText(text: String);
        "Input.setInterceptDrags" => SetInterceptDrags(enabled: bool);
    }
    objects!(TouchPoint(x: f64, y: f64););
    choices! {
        DragEventType in "camelCase": DragEnter | DragOver | Drop | DragCancel;
        KeyEventType in "camelCase": KeyDown | RawKeyDown | KeyUp;
        MouseButton in "camelCase": Left | Middle | Right;
        MouseEventType in "camelCase": MouseMoved | MousePressed | MouseReleased | MouseWheel;
        TouchEventType in "camelCase": TouchStart | TouchEnd;
    }
}

pub(crate) mod network {
    crate::driver::cdp::commands! {
        "Network.enable" => Enable() { max_post_data_size: i64 };
        "Network.getRequestPostData" => GetRequestPostData(request_id: String);
        "Network.getResponseBody" => GetResponseBody(request_id: String);
        "Network.setBypassServiceWorker" => SetBypassServiceWorker(bypass: bool);
        "Network.setCacheDisabled" => SetCacheDisabled(cache_disabled: bool);
    }
}

pub(crate) mod page {
    use crate::driver::cdp::{choices, commands, objects};

    commands! {
        "Page.addScriptToEvaluateOnNewDocument" => AddScriptToEvaluateOnNewDocument(source: String) {
            world_name: String,
            run_immediately: bool,
        };
        "Page.bringToFront" => BringToFront();
        "Page.captureScreenshot" => CaptureScreenshot() {
            format: ImageFormat,
            quality: i64,
            clip: Viewport,
            capture_beyond_viewport: bool,
            optimize_for_speed: bool,
        };
        "Page.enable" => Enable();
        "Page.getFrameTree" => GetFrameTree();
        "Page.getNavigationHistory" => GetNavigationHistory();
        "Page.handleJavaScriptDialog" => HandleJavaScriptDialog(accept: bool) { prompt_text: String };
        "Page.navigate" => Navigate(url: String);
        "Page.navigateToHistoryEntry" => NavigateToHistoryEntry(entry_id: i64);
        "Page.printToPDF" => PrintToPdf(paper_width: f64, paper_height: f64) {
            #[serde(rename = "preferCSSPageSize")]
            prefer_css_page_size: bool,
            landscape: bool,
            margin_top: f64,
            margin_bottom: f64,
            margin_left: f64,
            margin_right: f64,
            scale: f64,
            print_background: bool,
            page_ranges: String,
        };
        "Page.reload" => Reload();
        "Page.setInterceptFileChooserDialog" => SetInterceptFileChooserDialog(enabled: bool);
        "Page.setLifecycleEventsEnabled" => SetLifecycleEventsEnabled(enabled: bool);
        "Page.setPrerenderingAllowed" => SetPrerenderingAllowed(is_allowed: bool);
        "Page.startScreencast" => StartScreencast(max_width: i64, max_height: i64);
        "Page.stopLoading" => StopLoading();
    }
    objects!(Viewport(x: f64, y: f64, width: f64, height: f64, scale: f64););
    choices!(ImageFormat in "camelCase": Jpeg;);
}

pub(crate) mod runtime {
    use serde_json::Value;

    use crate::driver::cdp::{choices, commands, objects};

    commands! {
        "Runtime.addBinding" => AddBinding(name: String) { execution_context_name: String };
        "Runtime.callFunctionOn" => CallFunctionOn(function_declaration: String) {
            object_id: String,
            unique_context_id: String,
            arguments: Vec<CallArgument>,
            await_promise: bool,
            return_by_value: bool,
            serialization_options: SerializationOptions,
            user_gesture: bool,
        };
        "Runtime.compileScript" => CompileScript(expression: String, persist_script: bool, #[serde(rename = "sourceURL")] source_url: String);
        "Runtime.disable" => Disable();
        "Runtime.enable" => Enable();
        "Runtime.evaluate" => Evaluate(expression: String) {
            unique_context_id: String,
            await_promise: bool,
            return_by_value: bool,
            #[serde(rename = "allowUnsafeEvalBlockedByCSP")]
            allow_unsafe_eval_blocked_by_csp: bool,
        };
        "Runtime.releaseObject" => ReleaseObject(object_id: String);
        "Runtime.runIfWaitingForDebugger" => RunIfWaitingForDebugger();
    }
    objects! {
        CallArgument() { value: Value, object_id: String };
        SerializationOptions(serialization: Serialization, additional_parameters: Value);
    }
    choices!(Serialization in "camelCase": Deep;);
}

pub(crate) mod storage {
    crate::driver::cdp::commands! {
        "Storage.getCookies" => GetCookies();
        "Storage.setCookies" => SetCookies(cookies: Vec<serde_json::Value>);
    }
}

pub(crate) mod target {
    use crate::driver::cdp::{commands, objects};

    commands! {
        "Target.activateTarget" => ActivateTarget(target_id: String);
        "Target.attachToBrowserTarget" => AttachToBrowserTarget();
        "Target.attachToTarget" => AttachToTarget(target_id: String) { flatten: bool };
        "Target.closeTarget" => CloseTarget(target_id: String);
        "Target.createBrowserContext" => CreateBrowserContext();
        "Target.createTarget" => CreateTarget(url: String) { hidden: bool, background: bool };
        "Target.detachFromTarget" => DetachFromTarget(session_id: String);
        "Target.disposeBrowserContext" => DisposeBrowserContext(browser_context_id: String);
        "Target.getTargets" => GetTargets() { filter: Vec<FilterEntry> };
        "Target.setAutoAttach" => SetAutoAttach(auto_attach: bool, wait_for_debugger_on_start: bool) {
            flatten: bool,
            filter: Vec<FilterEntry>,
        };
    }
    objects!(FilterEntry() { r#type: String, exclude: bool };);
}

pub(crate) mod web_authn {
    crate::driver::cdp::commands!("WebAuthn.enable" => Enable(#[serde(rename = "enableUI")] enable_ui: bool););
}

pub(crate) mod web_mcp {
    crate::driver::cdp::commands! {
        "WebMCP.enable" => Enable();
        "WebMCP.invokeTool" => InvokeTool(frame_id: String, tool_name: String, input: serde_json::Value);
    }
}
