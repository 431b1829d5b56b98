// The browser's storage, which a user may have switched off. A setting then lasts until a reload.

export class Setting {
  private text: string|null = null;

  constructor(private readonly storage: () => Storage, private readonly name: string) {
    try {
      this.text = storage().getItem(name);
    } catch {
      // As if never set.
    }
  }

  get(): string|null {
    return this.text;
  }

  set(text: string|null): void {
    this.text = text;
    try {
      if (text === null) {
        this.storage().removeItem(this.name);
      } else {
        this.storage().setItem(this.name, text);
      }
    } catch {
      // Kept in memory only.
    }
  }
}
